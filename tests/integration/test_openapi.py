"""Requests generated from the OpenAPI document, valid and invalid, against the real server."""

import subprocess
import sys

# Too large a body is refused before its content is looked at.
SETTINGS = "checks.negative_data_rejection.expected-statuses = [401, 413, 422]"


def test_no_generated_request_breaks_the_service_or_its_contract(serving, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    with serving(key="s3cret") as server:
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
            *("--seed=1", "--max-examples=50", "--generation-database=none", "--no-color"),
            "--header=Authorization: Bearer s3cret",
            # Each file costs a process, so test_uploads.py covers that route with chosen files.
            "--exclude-path=/report",
        ]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 4" in run.stdout
