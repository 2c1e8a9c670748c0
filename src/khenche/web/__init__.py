"""What the service and the labelling server share: guards, hosting, and the pages' common files."""
