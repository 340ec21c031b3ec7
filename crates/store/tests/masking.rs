//! What the store keeps of text that holds secrets.

use std::time::{Duration, Instant};

use warrant_store::{AuditEntry, Filter, Store};

fn kept(command: &str, why: &str) -> AuditEntry {
    let home = tempfile::tempdir().unwrap();
    let mut store = Store::at(home.path());
    store.append(AuditEntry { command: command.to_owned(), why: why.to_owned(), ..AuditEntry::default() }).unwrap();
    store.records(&Filter::default()).unwrap().remove(0).entry
}

#[test]
fn secrets_are_masked() {
    let cases = [
        ("git clone https://me:hunter2@example.com/a.git", "git clone https://me:***@example.com/a.git"),
        ("psql postgres://app:p@ss@db/app", "psql postgres://app:***@db/app"),
        ("git push https://0123456789abcdef0123@example.com/a", "git push https://***@example.com/a"),
        (
            "curl 'https://example.com/?a=1&access_token=abc&b=2'",
            "curl 'https://example.com/?a=1&access_token=***&b=2'",
        ),
        ("curl -H 'Authorization: Basic dXNlcg==' example.com", "curl -H 'Authorization: ***' example.com"),
        (r#"curl -H "X-Api-Key: abc123" example.com"#, r#"curl -H "X-Api-Key: ***" example.com"#),
        ("curl -H 'Cookie: a=1; b=2' example.com", "curl -H 'Cookie: ***' example.com"),
        ("curl 'example.com?a=1&b=2' -su me:hunter2 -O", "curl 'example.com?a=1&b=2' -su me:*** -O"),
        ("curl --user 'me:two words' example.com", "curl --user 'me:***' example.com"),
        (r#"curl -d '{"password": "two words", "a": 1}' x"#, r#"curl -d '{"password": ***, "a": 1}' x"#),
        (r#"curl -d "{\"token\":\"abc\"}" x"#, r#"curl -d "{\"token\":***" x"#),
        ("AWS_SECRET_ACCESS_KEY=abc/def aws s3 ls", "AWS_SECRET_ACCESS_KEY=*** aws s3 ls"),
        ("export DB_PASS='two words'; make", "export DB_PASS=***; make"),
        ("PGPASSWORD=pässwörd psql", "PGPASSWORD=*** psql"),
        ("tool --password hunter2 --api-key=abc run", "tool --password *** --api-key=*** run"),
        ("npm config set //example.com/:_authToken abc", "npm config set //example.com/:_authToken ***"),
        ("mysql -u root -phunter2 -P 3306", "mysql -u root -p*** -P 3306"),
        ("sshpass -p hunter2 ssh host", "sshpass -p *** ssh host"),
        ("docker login -u me -p hunter2", "docker login -u me -p ***"),
        ("redis-cli -a hunter2 ping", "redis-cli -a *** ping"),
        ("echo hunter2 | sudo -S ls", "echo *** | sudo -S ls"),
        (r#"psql -c "alter user a password 'hunter2'""#, r#"psql -c "alter user a password ***""#),
        ("echo ghp_0123456789abcdefABCDEF AKIAIOSFODNN7EXAMPLE", "echo *** ***"),
        ("echo eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2ln done", "echo *** done"),
        ("-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----\nls", "-----BEGIN PRIVATE KEY-----***\nls"),
        ("echo '-----BEGIN RSA PRIVATE KEY-----\nMIIE", "echo '-----BEGIN RSA PRIVATE KEY-----***"),
    ];
    for (command, masked) in cases {
        let entry = kept(command, command);
        assert_eq!(entry.command, masked);
        assert_eq!(entry.why, masked);
    }
}

#[test]
fn ordinary_commands_are_kept_whole() {
    let commands = [
        "mkdir -p build && git push -u origin fix:fix",
        "git commit --author='A <a@example.com>' -m 'Fix the tokenizer'",
        "docker run -p 8080:80 -u 1000:1000 app",
        "curl http://localhost:3000/users/@me",
        "ssh -p 2222 git@example.com",
        "grep -rn password src/ && cat tokens.rs",
        "MAX_TOKENS=100 sort --key=2 data",
    ];
    for command in commands {
        assert_eq!(kept(command, "").command, command);
    }
}

#[test]
fn a_secret_of_the_command_is_masked_where_a_message_quotes_it() {
    assert_eq!(kept("sshpass -p 'hunter2' ssh host", "runs hunter2, unknown").why, "runs ***, unknown");
}

#[test]
fn a_secret_that_straddles_the_cut_is_masked() {
    let text = format!("{} https://me:hunter2hunter2@example.com", "x".repeat(4075));
    assert!(kept("", &text).why.ends_with(" https://me:***…"));
}

#[test]
fn a_long_command_keeps_its_end() {
    let command = format!("echo {}; git reset --hard", "x".repeat(100_000));
    assert_eq!(kept(&command, "").command, command);
}

#[test]
fn the_hash_says_nothing_of_a_secret() {
    let [one, other] = ["1234", "4321"].map(|pin| kept(&format!("mysql -p{pin}"), "").sha256);
    assert_eq!((one.len(), &one), (64, &other));
}

#[test]
fn text_of_any_size_is_bounded_in_space_and_time() {
    kept("compile the patterns", "");
    for unit in ["é", "curl ", "curl -u a:b '", "token=\"", "echo a ", "a.", "set a"] {
        let text = unit.repeat(1_000_000);
        let start = Instant::now();
        let entry = kept(&text, &text);
        assert!(entry.command.len() < 2 << 20 && entry.why.ends_with('…'), "{unit}");
        assert!(start.elapsed() < Duration::from_secs(1), "{unit}");
    }
}
