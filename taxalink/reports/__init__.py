"""Reports for people to read: self-contained HTML pages, and the tables of `lf`."""
