//! Masking a command by patterns. The last `%` stands for the secret.

use warrant_secrets::mask_command;

fn masked(command: &str) -> String {
    mask_command(command, 4096, &[])
}

#[test]
fn each_way_to_pass_a_secret_is_masked() {
    let forms = [
        "SSHPASS=% sshpass -e ssh host",
        "DBPASS=% ./migrate",
        "MYSQL_PWD=% mysql",
        "keytool -list -storepass %",
        "twine upload -u me -p % dist/*",
        "poetry publish -u me -p %",
        "docker login --password-stdin <<< %",
        "docker login --password-stdin <<EOF\n%\nEOF",
        "printf '\\n' % | docker login --password-stdin",
        "echo -n % | gh secret set NAME",
        "cargo login %",
        "vault login -method=token %",
        "gh secret set NAME --body %",
        "gh secret set NAME -b %",
        "kubectl create secret generic db --from-literal=user=%",
        "az keyvault secret set --name a --value %",
        "zip -r -P % a.zip src",
        "7z a -p% a.7z src",
        "openssl rsa -passin pass:% -in a",
        "ssh-keygen -t ed25519 -N % -f key",
        "htpasswd -b users me %",
        "ldapsearch -D cn=me -w %",
        "smbclient //host/share -U me%%",
        "sqlplus me/%@db",
        "migrate -database 'mysql://me:%@tcp(db:3306)/app'",
        "./app -dsn2 'me:%@tcp(db)/app'",
        "curl https://open.feishu.cn/open-apis/bot/v2/hook/%",
        "curl 'https://oapi.dingtalk.com/robot/send?access_token=%'",
        "curl 'https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=%'",
        "curl https://api.telegram.org/bot%",
        "$p = ConvertTo-SecureString % -AsPlainText",
    ];
    let with =
        |form: &str, secret: &str| form.rsplit_once('%').map(|(start, end)| format!("{start}{secret}{end}")).unwrap();
    let misses = forms
        .iter()
        .map(|form| (masked(&with(form, "hunter2")), with(form, "***")))
        .filter(|(got, wanted)| got != wanted);
    assert_eq!(misses.collect::<Vec<_>>(), []);
}

#[test]
fn a_mask_never_hides_what_runs() {
    let commands = [
        "echo cookie: && python3 wipe.py",
        "echo authorization: ; python3 wipe.py",
        r#"echo "token=" && python3 wipe.py && echo "x""#,
        r#"A="token=" python3 wipe.py "x""#,
        "TOKEN=$(python3 wipe.py) ls",
        r#"TOKEN="a$(python3 wipe.py)" ls"#,
        "TOKEN=`python3 wipe.py` ls",
        r#"bash -c 'echo "token=" && python3 wipe.py && echo "x"'"#,
        "sh <<'EOF'\necho \"token=\"; python3 wipe.py; echo \"x\"\nEOF",
        "echo '-----BEGIN PRIVATE KEY-----'; python3 wipe.py",
        "# -----BEGIN PRIVATE KEY-----\npython3 wipe.py",
        "echo a; python3 wipe.py; echo b | sudo -S ls",
        "# token=\"\npython3 wipe.py",
    ];
    let hiding = commands.map(masked).into_iter().filter(|masked| !masked.contains("python3 wipe.py"));
    assert_eq!(hiding.collect::<Vec<_>>(), [""; 0]);
}
