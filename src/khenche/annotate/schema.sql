-- A change here needs a new SCHEMA_VERSION in database.py. Labels are JSON, as label.py writes it.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Parts rotate among the annotators in the order of their ids.
CREATE TABLE people (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('annotator', 'checker', 'adjudicator')),
    token TEXT NOT NULL UNIQUE
);

-- Ids are in shuffled order, so the first few of anything are a fair sample.
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,  -- its place in the imported file
    text TEXT NOT NULL,
    -- What its labels come to so far. procedure.py keeps these up to date.
    state TEXT NOT NULL DEFAULT 'unlabelled',
    label TEXT,
    contested INTEGER NOT NULL DEFAULT 0  -- two people's labels have differed, slips aside
);

-- Every label ever saved. Rows are only added. Release 0.1 wrote an undo as a row without a label.
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    review INTEGER NOT NULL REFERENCES reviews,
    label TEXT,
    suggestion TEXT,  -- what the model had proposed to this person
    saved_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX history_of_task ON history (review, person);

-- Who labels what. A person can reach a review only through a row here.
CREATE TABLE tasks (
    review INTEGER NOT NULL REFERENCES reviews,
    person INTEGER NOT NULL REFERENCES people,
    stage INTEGER NOT NULL DEFAULT 0,  -- procedure.Stage
    suggestion TEXT,
    confidence REAL,  -- the model's, when the least sure come first
    shown INTEGER NOT NULL DEFAULT 0,  -- only release 0.1 reads it
    answer INTEGER REFERENCES history,  -- the label that stands
    PRIMARY KEY (review, person)
) WITHOUT ROWID;
CREATE INDEX queues ON tasks (person, answer, stage, confidence, review);
