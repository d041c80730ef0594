"""The schema of a class's SQLite file. Times are seconds since 1970, by the judge's clock.

Statements must do without RETURNING and DROP COLUMN: Linux systems still ship SQLite 3.34. They
must give the same result each time, since receipts are replayed onto a migrated backup.
"""

import sqlite3

from featdojo.schema import migrate

# One list of statements for each version of the schema. A later release appends its own.
MIGRATIONS = [
    [
        """CREATE TABLE contest (
            revision INTEGER NOT NULL,  -- grows with every change
            coach_code_hash TEXT NOT NULL,
            published REAL
        )""",
        """CREATE TABLE tasks (
            name TEXT PRIMARY KEY,
            scoring TEXT NOT NULL,  -- the settings that stored results depend on
            fingerprint TEXT NOT NULL,
            validation_rows INTEGER NOT NULL,
            public BLOB NOT NULL,  -- a mask of the test rows
            labels BLOB NOT NULL
        )""",
        """CREATE TABLE contestants (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL UNIQUE,
            code_hash TEXT NOT NULL UNIQUE,
            extra_seconds REAL NOT NULL DEFAULT 0,
            disqualified INTEGER NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE submissions (
            id INTEGER PRIMARY KEY,
            contestant INTEGER REFERENCES contestants,
            bundled TEXT,  -- with no contestant: baseline, reference or a step of the ladder
            task TEXT NOT NULL REFERENCES tasks,
            received REAL NOT NULL,
            filename TEXT NOT NULL,
            digest TEXT NOT NULL,
            turn INTEGER NOT NULL,  -- see queue.py
            refunded INTEGER NOT NULL DEFAULT 0,
            picked INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX own_submissions ON submissions (contestant, task)",
        """CREATE TABLE files (
            submission INTEGER PRIMARY KEY REFERENCES submissions,
            program BLOB NOT NULL,  -- what is judged
            upload BLOB NOT NULL  -- what was sent
        )""",
        """CREATE TABLE judgements (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            submission INTEGER NOT NULL REFERENCES submissions,
            preview INTEGER NOT NULL DEFAULT 0,  -- of a rejudge that is not applied yet
            verdict TEXT,  -- none while it waits in the queue
            public_score REAL,
            private_score REAL,
            UNIQUE (submission, preview)
        )""",
        "CREATE INDEX waiting ON judgements (preview) WHERE verdict IS NULL",
        """CREATE TABLE results (
            judgement INTEGER PRIMARY KEY REFERENCES judgements ON DELETE CASCADE,
            public BLOB NOT NULL,
            private BLOB NOT NULL
        )""",
        """CREATE TABLE announcements (
            id INTEGER PRIMARY KEY, time REAL NOT NULL, text TEXT NOT NULL
        )""",
        "CREATE TABLE audit (id INTEGER PRIMARY KEY, time REAL NOT NULL, text TEXT NOT NULL)",
    ],
    [
        "ALTER TABLE announcements ADD COLUMN is_correction INTEGER NOT NULL DEFAULT 0",
        """UPDATE announcements SET is_correction = 1
            WHERE text = 'The final board was corrected after it was published.'""",
    ],
    [
        """CREATE TABLE class (
            revision INTEGER NOT NULL,  -- grows with every change,
            stamp TEXT NOT NULL,  -- and this is drawn anew: see receipts.py
            uploads INTEGER NOT NULL,  -- how many submissions of pupils there are
            last_number INTEGER NOT NULL,  -- the last one that was given in sequence
            coach_code_hash TEXT NOT NULL,
            title TEXT NOT NULL DEFAULT '',
            best_rounds INTEGER  -- how many count in the season table
        )""",
        """INSERT INTO class (revision, stamp, uploads, last_number, coach_code_hash)
            SELECT coalesce((SELECT revision FROM contest), 0), '', count(contestant),
                max(0, coalesce(max(id), 0)), coalesce((SELECT coach_code_hash FROM contest), '')
            FROM submissions""",
        """CREATE TABLE rounds (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE,
            folder TEXT NOT NULL,  -- within the class's
            settings TEXT NOT NULL,  -- the last good text of its contest.toml
            published REAL,
            revision INTEGER NOT NULL DEFAULT 0,  -- grows with every change of its boards
            backed_up TEXT NOT NULL DEFAULT ''  -- the state after which that was last done
        )""",
        """INSERT INTO rounds (id, name, folder, settings, published)
            SELECT 1, 'main', '.', '', published FROM contest""",
        """CREATE TABLE people (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE,
            code_hash TEXT UNIQUE,  -- none once they have left the class
            joined REAL NOT NULL
        )""",
        "INSERT INTO people SELECT id, name, code_hash, 0 FROM contestants",
        """CREATE TABLE participations (  -- see phases.py
            round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            opened REAL,
            started REAL,
            extra_seconds REAL NOT NULL DEFAULT 0,
            disqualified INTEGER NOT NULL DEFAULT 0,
            make_up INTEGER NOT NULL DEFAULT 0,
            counts INTEGER NOT NULL DEFAULT 1,
            PRIMARY KEY (round, person)
        )""",
        "CREATE INDEX own_participations ON participations (person)",
        """INSERT INTO participations (round, person, opened, extra_seconds, disqualified)
            SELECT 1, c.id, (SELECT min(received) FROM submissions WHERE contestant = c.id),
                extra_seconds, disqualified
            FROM contestants c""",
        """CREATE TABLE round_tasks (
            round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
            name TEXT NOT NULL,
            scoring TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            validation_rows INTEGER NOT NULL,
            public BLOB NOT NULL,
            labels BLOB NOT NULL,
            PRIMARY KEY (round, name)
        )""",
        "INSERT INTO round_tasks SELECT 1, * FROM tasks",
        """CREATE TABLE new_submissions (
            id INTEGER PRIMARY KEY,
            person INTEGER REFERENCES people,
            bundled TEXT,
            task TEXT NOT NULL,
            received REAL NOT NULL,
            filename TEXT NOT NULL,
            digest TEXT NOT NULL,
            turn INTEGER NOT NULL,
            refunded INTEGER NOT NULL DEFAULT 0,
            picked INTEGER NOT NULL DEFAULT 0,  -- see picks.py
            round INTEGER NOT NULL,
            practice INTEGER NOT NULL,  -- sent outside a round's clock, so it is on no board
            FOREIGN KEY (round, task) REFERENCES round_tasks
        )""",
        "INSERT INTO new_submissions SELECT *, 1, 0 FROM submissions",
        *(f"DROP TABLE {table}" for table in ("submissions", "tasks", "contestants", "contest")),
        "ALTER TABLE new_submissions RENAME TO submissions",
        "CREATE INDEX own_submissions ON submissions (person, round, task)",
        "CREATE INDEX round_submissions ON submissions (round, received)",
        "CREATE INDEX latest_submissions ON submissions (received)",
        "CREATE INDEX turns ON submissions (turn)",
        "ALTER TABLE judgements ADD COLUMN error TEXT NOT NULL DEFAULT ''",
        "CREATE INDEX previews ON judgements (submission) WHERE preview = 1",
        "ALTER TABLE announcements ADD COLUMN round INTEGER REFERENCES rounds ON DELETE CASCADE",
        "ALTER TABLE announcements ADD COLUMN person INTEGER REFERENCES people ON DELETE CASCADE",
        "ALTER TABLE announcements ADD COLUMN added_seconds REAL NOT NULL DEFAULT 0",
        "UPDATE announcements SET round = 1",
        """CREATE TABLE questions (
            id INTEGER PRIMARY KEY,
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            round INTEGER REFERENCES rounds ON DELETE CASCADE,
            time REAL NOT NULL,
            text TEXT NOT NULL,
            answer TEXT,
            to_all INTEGER NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE hints (
            round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            task TEXT NOT NULL,
            opened INTEGER NOT NULL,
            time REAL NOT NULL,
            PRIMARY KEY (round, person, task)
        )""",
        """CREATE TABLE forms (  -- those that have acted, and what they answered
            key TEXT PRIMARY KEY, time REAL NOT NULL, message TEXT NOT NULL, location TEXT NOT NULL
        )""",
        "CREATE INDEX old_forms ON forms (time)",
        "CREATE TABLE signed_out (sign_in TEXT PRIMARY KEY)",
    ],
]
VERSION = len(MIGRATIONS)


def upgrade(connection: sqlite3.Connection, version: int = VERSION) -> None:
    """All of it or none. Tables are rebuilt, so foreign keys are not enforced meanwhile."""
    connection.execute("PRAGMA foreign_keys = OFF")
    migrate(connection, MIGRATIONS[:version])
    connection.execute("PRAGMA foreign_keys = ON")
