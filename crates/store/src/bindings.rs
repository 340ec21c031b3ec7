//! Approvals of exact content. A binding's body is JSON that only the engine interprets.

use rusqlite::{Connection, Params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Problem, Store};

const FIRST_FORMAT: i32 = 2;

/// The bindings of one domain.
#[derive(Debug)]
pub struct Bindings<'a> {
    connection: &'a Connection,
    domain: &'a str,
}

impl Store {
    /// A store that does not exist, or has no bindings in its format, gives the default.
    pub fn read_bindings<T: Default>(
        &self,
        domain: &str,
        query: impl FnOnce(&Bindings) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        self.read_since(FIRST_FORMAT, |connection| query(&Bindings { connection, domain }))
            .map(Option::unwrap_or_default)
    }

    /// All of `change` is stored or none, and no other process writes in between.
    pub fn write_bindings<T>(
        &mut self,
        domain: &str,
        change: impl FnOnce(&Bindings) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        self.write(|transaction| change(&Bindings { connection: transaction, domain }))
    }
}

impl Bindings<'_> {
    /// 0 if there is no binding.
    pub fn last_sequence(&self) -> Result<i64, Problem> {
        let query = "SELECT ifnull(max(sequence), 0) FROM bindings WHERE domain = ?1";
        Ok(self.connection.prepare_cached(query)?.query_row([self.domain], |row| row.get(0))?)
    }

    pub fn get<Body: DeserializeOwned>(&self, sequence: i64) -> Result<Option<Body>, Problem> {
        let query = "SELECT body FROM bindings WHERE domain = ?1 AND sequence = ?2";
        Ok(self.bodies(query, (self.domain, sequence))?.pop())
    }

    /// Newest first.
    pub fn newest<Body: DeserializeOwned>(&self, limit: u32) -> Result<Vec<Body>, Problem> {
        self.bodies("SELECT body FROM bindings WHERE domain = ?1 ORDER BY sequence DESC LIMIT ?2", (self.domain, limit))
    }

    /// The newest binding with this path and fingerprint, among the `ring` newest of all.
    pub fn find<Body: DeserializeOwned>(
        &self,
        path: &str,
        fingerprint: &str,
        ring: u32,
    ) -> Result<Option<Body>, Problem> {
        let query = "SELECT body FROM bindings INDEXED BY bindings_by_candidate
                     WHERE domain = ?1 AND path = ?2 AND fingerprint = ?3
                     AND sequence > (SELECT max(sequence) FROM bindings WHERE domain = ?1) - ?4
                     ORDER BY sequence DESC LIMIT 1";
        Ok(self.bodies(query, (self.domain, path, fingerprint, ring))?.pop())
    }

    /// Oldest first.
    pub fn of_path<Body: DeserializeOwned>(&self, path: &str) -> Result<Vec<Body>, Problem> {
        let query = "SELECT body FROM bindings INDEXED BY bindings_by_candidate
                     WHERE domain = ?1 AND path = ?2 ORDER BY sequence";
        self.bodies(query, (self.domain, path))
    }

    pub fn insert(&self, sequence: i64, path: &str, fingerprint: &str, body: &impl Serialize) -> Result<(), Problem> {
        let insert = "INSERT INTO bindings (domain, sequence, path, fingerprint, body) VALUES (?1, ?2, ?3, ?4, ?5)";
        let values = (self.domain, sequence, path, fingerprint, serde_json::to_string(body)?);
        self.connection.prepare_cached(insert)?.execute(values)?;
        Ok(())
    }

    pub fn update(&self, sequence: i64, body: &impl Serialize) -> Result<(), Problem> {
        let update = "UPDATE bindings SET body = ?3 WHERE domain = ?1 AND sequence = ?2";
        self.connection.prepare_cached(update)?.execute((self.domain, sequence, serde_json::to_string(body)?))?;
        Ok(())
    }

    fn bodies<Body: DeserializeOwned>(&self, query: &str, values: impl Params) -> Result<Vec<Body>, Problem> {
        let mut statement = self.connection.prepare_cached(query)?;
        let rows = statement.query_map(values, |row| row.get::<_, String>(0))?;
        rows.map(|body| Ok(serde_json::from_str(&body?)?)).collect()
    }
}
