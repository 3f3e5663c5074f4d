-- The runs whose pull requests are followed.
CREATE TABLE follows (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    record TEXT NOT NULL
) STRICT;
