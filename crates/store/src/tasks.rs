//! Governed tasks, their baselines and their evidence. A task's body is JSON that only the engine interprets.

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::database::Reach;
use crate::{Error, Problem, Store};

/// Names one task from its start to its closing. A task id can be used again after that.
pub type TaskKey = i64;

/// One step of a task's history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct EvidenceRecord {
    /// The order of all evidence in the store. It is given on insertion.
    pub seq: i64,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    /// The session that caused it, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(rename = "type")]
    #[ts(type = "EvidenceType")]
    pub kind: String,
    #[ts(type = "EvidenceData")]
    pub data: Value,
}

/// The tables of one workspace.
#[derive(Debug)]
pub struct Tasks<'a> {
    connection: &'a Connection,
    workspace: &'a str,
}

impl Store {
    /// A store that does not exist gives the default.
    pub fn read_tasks<T: Default>(
        &self,
        workspace: &str,
        query: impl FnOnce(&Tasks) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        self.read(|connection| query(&Tasks { connection, workspace })).map(Option::unwrap_or_default)
    }

    /// The open tasks of all workspaces, each with its workspace.
    pub fn open_tasks<Body: DeserializeOwned>(&self) -> Result<Vec<(String, Body)>, Error> {
        let found = self.read(|connection| {
            let mut statement = connection.prepare("SELECT workspace, body FROM tasks WHERE NOT closed")?;
            let rows = statement.query_map([], |row| <(String, String)>::try_from(row))?;
            rows.map(|row| Ok(row.map(|(at, body)| serde_json::from_str(&body).map(|body| (at, body)))??)).collect()
        });
        found.map(Option::unwrap_or_default)
    }

    /// All of `change` is stored or none, and no other process writes in between. It is on the disk at once, so that
    /// a task that was frozen never comes back as running.
    pub fn write_tasks<T>(
        &mut self,
        workspace: &str,
        change: impl FnOnce(&Tasks) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        self.write_to(Reach::MainFile, |transaction| change(&Tasks { connection: transaction, workspace }))
    }
}

impl Tasks<'_> {
    /// The tasks that are not closed, the one with the newest evidence first.
    pub fn open<Body: DeserializeOwned>(&self) -> Result<Vec<(TaskKey, Body)>, Problem> {
        let query = "SELECT key, body FROM tasks WHERE workspace = ?1 AND NOT closed
                     ORDER BY (SELECT max(seq) FROM evidence WHERE task = tasks.key) DESC";
        let mut statement = self.connection.prepare_cached(query)?;
        let rows = statement.query_map([self.workspace], |row| <(TaskKey, String)>::try_from(row))?;
        rows.map(|row| Ok(row.map(|(key, body)| serde_json::from_str(&body).map(|body| (key, body)))??)).collect()
    }

    /// The workspaces with an open task whose path starts this one's. Each folder at or above it is among them.
    pub fn open_prefixes(&self) -> Result<Vec<String>, Problem> {
        let query = "SELECT workspace FROM tasks WHERE NOT closed AND instr(?1, workspace) = 1";
        let mut statement = self.connection.prepare_cached(query)?;
        Ok(statement.query_map([self.workspace], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The closed tasks that had this id.
    pub fn closed<Body: DeserializeOwned>(&self, task_id: &str) -> Result<Vec<Body>, Problem> {
        let query = "SELECT body FROM tasks WHERE workspace = ?1 AND task_id = ?2 AND closed";
        let mut statement = self.connection.prepare_cached(query)?;
        let rows = statement.query_map([self.workspace, task_id], |row| row.get::<_, String>(0))?;
        rows.map(|body| Ok(serde_json::from_str(&body?)?)).collect()
    }

    /// The task with the newest evidence, closed or not.
    pub fn latest(&self) -> Result<Option<TaskKey>, Problem> {
        let query = "SELECT task FROM evidence WHERE workspace = ?1 AND task IS NOT NULL ORDER BY seq DESC LIMIT 1";
        Ok(self.connection.query_row(query, [self.workspace], |row| row.get(0)).optional()?)
    }

    pub fn insert(&self, task_id: &str, body: &impl Serialize) -> Result<TaskKey, Problem> {
        let insert = "INSERT INTO tasks (workspace, task_id, body) VALUES (?1, ?2, ?3)";
        self.connection.execute(insert, (self.workspace, task_id, serde_json::to_string(body)?))?;
        Ok(self.connection.last_insert_rowid())
    }

    pub fn update(&self, task: TaskKey, body: &impl Serialize) -> Result<(), Problem> {
        self.connection.execute("UPDATE tasks SET body = ?2 WHERE key = ?1", (task, serde_json::to_string(body)?))?;
        Ok(())
    }

    /// Its evidence stays. Its baseline and its submission, which can be megabytes, go.
    pub fn close(&self, task: TaskKey) -> Result<(), Problem> {
        self.connection.execute("UPDATE tasks SET closed = TRUE WHERE key = ?1", [task])?;
        self.connection.execute("DELETE FROM baselines WHERE task = ?1", [task])?;
        self.connection.execute("DELETE FROM submissions WHERE task = ?1", [task])?;
        Ok(())
    }

    pub fn baseline(&self, task: TaskKey) -> Result<Option<Vec<u8>>, Problem> {
        let query = "SELECT fingerprint FROM baselines WHERE task = ?1";
        Ok(self.connection.query_row(query, [task], |row| row.get(0)).optional()?)
    }

    /// A task keeps its first baseline: a later one would hide what was changed in between.
    pub fn keep_baseline(&self, task: TaskKey, fingerprint: &[u8]) -> Result<(), Problem> {
        let insert = "INSERT INTO baselines (task, fingerprint) VALUES (?1, ?2) ON CONFLICT (task) DO NOTHING";
        self.connection.execute(insert, (task, fingerprint))?;
        Ok(())
    }

    pub fn submission(&self, task: TaskKey) -> Result<Option<Vec<u8>>, Problem> {
        let query = "SELECT fingerprint FROM submissions WHERE task = ?1";
        Ok(self.connection.query_row(query, [task], |row| row.get(0)).optional()?)
    }

    /// Replaces the one before.
    pub fn keep_submission(&self, task: TaskKey, fingerprint: &[u8]) -> Result<(), Problem> {
        self.connection.execute("REPLACE INTO submissions (task, fingerprint) VALUES (?1, ?2)", (task, fingerprint))?;
        Ok(())
    }

    /// Returns the record with its `seq`. Without a task, it belongs to the workspace alone.
    pub fn append(&self, task: Option<TaskKey>, record: EvidenceRecord) -> Result<EvidenceRecord, Problem> {
        let insert =
            "INSERT INTO evidence (workspace, task, time, session, type, data) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        let values = (self.workspace, task, record.time, &record.session, &record.kind, record.data.to_string());
        self.connection.execute(insert, values)?;
        Ok(EvidenceRecord { seq: self.connection.last_insert_rowid(), ..record })
    }

    /// The evidence of a task, or that which belongs to none. Oldest first.
    pub fn evidence(&self, task: Option<TaskKey>) -> Result<Vec<EvidenceRecord>, Problem> {
        let query =
            "SELECT seq, time, session, type, data FROM evidence WHERE workspace = ?1 AND task IS ?2 ORDER BY seq";
        let mut statement = self.connection.prepare_cached(query)?;
        let rows = statement.query_map((self.workspace, task), |row| <(_, _, _, _, String)>::try_from(row))?;
        rows.map(|row| {
            let (seq, time, session, kind, data) = row?;
            Ok(EvidenceRecord { seq, time, session, kind, data: serde_json::from_str(&data)? })
        })
        .collect()
    }
}
