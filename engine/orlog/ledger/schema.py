"""The ledger's format. Its version is the number of migrations that have been applied.

Never edit a migration that has been released: append one.
"""

APPLICATION_ID = 0x6F726C67

MIGRATIONS = (
    (
        # Terms are JSON in the encoding of wire.py.
        "CREATE TABLE oracles (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE,"
        " predicate TEXT NOT NULL, text TEXT NOT NULL, shape TEXT NOT NULL)",
        # `start` is the first sample that has not been withdrawn, and `notes` says why others were.
        "CREATE TABLE questions (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE,"
        " oracle INTEGER NOT NULL, model TEXT NOT NULL, inputs TEXT NOT NULL,"
        " start INTEGER NOT NULL DEFAULT 0, notes TEXT,"
        " grade INTEGER, answers TEXT, reason TEXT, certificate TEXT, time INTEGER NOT NULL)",
        "CREATE TABLE samples (question INTEGER NOT NULL, number INTEGER NOT NULL,"
        " text TEXT NOT NULL, fault TEXT, feedback TEXT, logprobs TEXT,"
        " input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, cost REAL,"
        " PRIMARY KEY (question, number)) WITHOUT ROWID",
        # The guards of `question` used the answer to `basis`.
        "CREATE TABLE bases (basis INTEGER NOT NULL, question INTEGER NOT NULL,"
        " PRIMARY KEY (basis, question)) WITHOUT ROWID",
        # Rulings and withdrawals, for good. A ruling holds while `standing` is 1.
        "CREATE TABLE history (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, claim TEXT NOT NULL,"
        " author TEXT, note TEXT, standing INTEGER NOT NULL, time INTEGER NOT NULL)",
        "CREATE INDEX standing ON history (id) WHERE standing",
        "CREATE TABLE actions (key TEXT PRIMARY KEY, state TEXT NOT NULL, result TEXT, undo TEXT,"
        " time INTEGER NOT NULL)",
        "CREATE TABLE queries (goal TEXT NOT NULL, bindings TEXT NOT NULL, status TEXT NOT NULL,"
        " grade TEXT, calls INTEGER NOT NULL, cost REAL, time INTEGER NOT NULL,"
        " UNIQUE (goal, bindings))",
    ),
)
