//! Which values of a credential file count as secrets. Every one here is made up.

use warrant_secrets::{Holds, Known, values_in};

const TOKEN: &str = "q7Zk2Lw9Xp4Rt8Vb1Nm6Hs3D";

fn masked(file: &str, text: &str) -> String {
    let holds = if file == ".env" { Holds::Variables } else { Holds::Credentials };
    Known::new(values_in(file, text, holds)).mask(text).into_owned()
}

#[test]
fn each_format_gives_up_its_secret_and_nothing_else() {
    let cases = [
        (".env", "API_TOKEN=@", "API_TOKEN"),
        (".env", "export API_TOKEN = \"@\" # live\r\n", "API_TOKEN"),
        (".env", "A=1\r\nSTRIPE='@'\r\n", "STRIPE"),
        (".env", "SESSION=@ # random", "SESSION"),
        (".env", "KEY=@", "KEY"),
        (".env", "API_TOKEN_USER1=@", "API_TOKEN_USER1"),
        (".env", "HMAC_SECRET_SHA256=@", "HMAC_SECRET_SHA256"),
        ("credentials", "api_key_2 = @", "api_key_2"),
        (".env", "DATABASE_URL=postgres://app:@@db:5432/app", "DATABASE_URL"),
        (".npmrc", "registry=https://example.com/\n//example.com:4873/:_authToken=@", "_authToken"),
        (".netrc", "machine example.com login me password @", "password"),
        (".pgpass", "db:5432:app:me:@", ".pgpass"),
        (".git-credentials", "https://me:@@example.com", ".git-credentials"),
        (".vault-token", "@\n", ".vault-token"),
        ("credentials", "[default]\naws_secret_access_key = @\nregion = eu-west-1", "aws_secret_access_key"),
        ("hosts.yml", "example.com:\n  user: me\n  oauth_token: @", "oauth_token"),
        ("config.json", r#"{"auths":{"example.com":{"auth":"@"}},"id":"a7Zk2Lw9Xp4Rt8Vb1Nm6Hs3X"}"#, "auth"),
        ("settings.xml", "<server><id>main</id><password>@</password></server>", "password"),
        ("id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\n@\n-----END OPENSSH PRIVATE KEY-----", "private-key"),
        ("a.json", r#"{"private_key":"-----BEGIN PRIVATE KEY-----\n@\n-----END PRIVATE KEY-----\n"}"#, "private-key"),
    ];
    for (file, template, name) in cases {
        let [text, expected] = [TOKEN.to_owned(), format!("[secret:{name}]")].map(|it| template.replacen('@', &it, 1));
        assert_eq!(masked(file, &text), expected);
    }
}

#[test]
fn a_name_that_says_so_makes_a_plain_value_a_secret() {
    for value in [
        "hunter2hunter2",
        "correct horse battery staple",
        "my-signing-secret",
        "P@ss#w0rd!",
        "https://example.com/T0/q7Zk2Lw9Xp4Rt8Vb1Nm6Hs3D",
    ] {
        assert_eq!(masked(".env", &format!("APP_SECRET={value}")), "APP_SECRET=[secret:APP_SECRET]");
    }
}

#[test]
fn a_random_value_counts_with_no_digit_and_with_no_long_run() {
    for value in [
        "covzOqsdMtTcqPzGoCDYuutrmRAQRUGqaMLUCBVHNPw", "g-r03F4ZvL6_yOAHiw-CMSonMgt_kKpA3Z",
        "wJ4lrXU/tnFEMi7+K7mDeNG/bPxRf",
    ] {
        assert_eq!(masked(".env", &format!("STRIPE={value}")), "STRIPE=[secret:STRIPE]");
    }
}

#[test]
fn settings_and_placeholders_are_no_secrets() {
    let text = "NODE_ENV=development\nDB_PASSWORD=postgres\nAPI_KEY=your_api_key_here\nSECRET=${OTHER_SECRET}\n\
        TOKEN_URL=https://example.com/oauth2/token\nKEY_FILE=/etc/app/server.key\nMAX_TOKENS=10000000\n\
        MODEL=some-model-4-5-20250929\nBUCKET=my-company-assets-eu-west-1\nCLIENT_ID=q7Zk2Lw9Xp4Rt8Vb1Nm6Hs3D\n\
        NEXT_PUBLIC_KEY=a7Zk2Lw9Xp4Rt8Vb1Nm6Hs3X\nURL=postgres://postgres:postgres@localhost/app\nSMTP=smtp.example.com\n\
        LLM=DeepSeek-R1-Distill-Qwen-32B\nVLM=Qwen/Qwen3-235B-A22B-FP8\nLIB=/opt/MyApp/v2/x86_64/libGL\n\
        SINCE=2024-01-15T10:30:00.000Z\nRULE=--------------------";
    assert_eq!(masked(".env", text), text);
}

#[test]
fn a_value_is_found_with_and_without_its_escapes() {
    let known = Known::new(values_in("secrets.json", r#"{"password": "a\"b\\c-1234"}"#, Holds::Credentials));
    assert_eq!(known.mask(r#"a"b\c-1234 a\"b\\c-1234"#), "[secret:password] [secret:password]");
}

#[test]
fn in_a_file_of_anything_only_a_random_value_counts() {
    let text =
        format!(r#"{{"forgotPassword": "Forgot your password?", "password": "请输入密码", "token": "{TOKEN}"}}"#);
    let values: Vec<_> =
        values_in("auth.json", &text, Holds::Anything).into_iter().map(|secret| secret.value).collect();
    assert_eq!(values, [TOKEN]);
}
