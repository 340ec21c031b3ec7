//! The lowering, checked against real bash on harmless words.

use std::time::Duration;

use warrant_shell::{Deadline, Limit, Node, Part, parse_bash};

fn parse(text: &str) -> Result<Node, Limit> {
    parse_bash(text, &Deadline::after(Duration::from_secs(20)))
}

fn words_of(arguments: &str) -> Vec<String> {
    let Ok(Node::Sequence(nodes)) = parse(&format!("printf {arguments}")) else { panic!("{arguments}") };
    let [Node::Command(command)] = nodes.as_slice() else { panic!("{arguments}") };
    let text = |part: &Part| match part {
        Part::Text { text, .. } => text.clone(),
        other => panic!("{arguments}: {other:?}"),
    };
    command.words[1..].iter().map(|word| word.parts.iter().map(text).collect()).collect()
}

#[test]
fn words_match_those_of_bash() {
    let samples = [
        r#"\*b\ c\~ x\$y "q\$z\n\"" 'a'\''b' "" '' a""b"#,
        r#"$'a\x41\n' $'\162\155' $'a\0b' $'\u0072m' $'\'' $"x" "a\\" \\ "$" a$ "a$" "\`""#,
        r#"]a ]]b "\$" "a$ b$'" "\a\\\"" a\'b"#,
        "a\\\nb \"c\\\nd\" 'e\\\nf'",
        r#"{a,b}c {a,{b,c}}d {a} {} a{,b} {1..3} {03..1} {a..e..2} \{a,b} '{a,b}' {"a b",c} {a,b}{c,d} {{a,b}"#,
        r#"a#b "it's" 'say "x"' é"中"文 a=b --x="y z" "a|b" \"a\" a\;b"#,
    ];
    for sample in samples {
        let script = format!("set -f; printf '%s\\0' {sample}");
        let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(words_of(sample), printed.split_terminator('\0').collect::<Vec<_>>(), "{sample}");
    }
}

#[test]
fn buried_commands_are_found() {
    let places = [
        "echo `echo \\`marker\\``",
        "echo $((marker) )",
        r#"echo "${v:-'$(marker)'}""#,
        "echo ${a:-${a:-${a:-${a:-${a:-${a:-${a:-${a:-${a:-${a:-${a:-$(marker)}}}}}}}}}}}",
        "echo $(marker\nif)",
        "echo ${a[$(marker)]} ",
        "echo ${a:$(marker):1}",
        "echo ${a/$(marker)/b}",
        "echo ${a/$(ls /; marker)}",
        "echo ${a//`ls /; marker`/b}",
        "echo ${a/b/$(marker)}",
        r#"echo "${a:+$(echo }; marker)}""#,
        r#"echo "${a#$(echo $(ls)}; marker)}""#,
        "cat <<E\n${a:-$(echo }; marker)}\nE",
        "[[ a == ${a:-$(echo }; marker)} ]]",
        "echo ${a#$(marker)}",
        "echo ${a^^$(marker)}",
        "echo ${a~$(marker)}",
        "echo \"${@~~`marker`}\"",
        "echo ${a[0]~$(marker)}",
        "echo ${a\\\n:+$(marker)}",
        "echo ${a:\\\n+$(marker)}",
        "cat <<E\n${a~$(marker)}\nE",
        "echo ${a:?$(marker)}",
        "echo ${a:-<(marker)}",
        "echo $[ $(marker) ]",
        "echo $(( '$(marker)' ))",
        "echo @(a|$(marker))",
        "a[$(marker)]=1",
        "a=([$(marker)]=1)",
        "declare a[$(marker)]",
        "[[ a =~ $(marker) ]]",
        "[[ a == [$(marker)] ]]",
        "[[ -v a[$(marker)] ]]",
        "case a in $(marker)) ;; esac",
        "for ((i=$(marker);;)); do :; done",
        "cat <<E\n'$(marker)'\nE",
        "cat <<-E\n\ta\n\t${v:-`marker`} $v\n\tE",
        "cat <<-E\n\ta\n\tb $(marker)\n\tE",
        "cat <<E\n$\\\n(marker)\nE",
        "cat <<E\nE\\\n\nmarker\nE",
        "echo \"$\\\n(marker)\"",
        "cat <<< $(marker)",
        "echo > $(marker)",
        "exit $(marker)",
        "ls | wc | cat\nmarker x > a",
        "echo {a;marker;}",
        "echo x{a,b|marker }",
        "echo {a,$(marker)}",
        "echo a#b; marker",
        "cat <(case a in a) marker;; esac)",
        "echo 'a\nmarker",
        "if true\nthen marker\nfi\necho 'a",
    ];
    let is_found = |place| format!("{:?}", parse(place)).contains(r#"words: [Word { parts: [Text { text: "marker""#);
    let missed: Vec<_> = places.into_iter().filter(|place| !is_found(place)).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn ordinary_text_is_not_taken_for_hidden_code() {
    let scripts = [
        "cat <<-E\n\ta \"b\" $c 'd'\n\t$(ls) \\$e\n\tE",
        r#"echo "$(echo "a b" 'c')" "${x:-"a b"}" ${x:-} "${x%.*}" "${x//a/}" ${x:1:2} "${#a[@]}" "${a[0]}""#,
        r#"x= y="" z=''; [[ $x =~ ^(a|b)$ && "$y" == a* ]]; case "$x" in "") ;; 'a'|b*) ;; esac"#,
        "for ((i=0; i<3; i++)); do echo $((i * 2)) $? $$ $! $#; done &>> log",
        r#"echo ${a} ${#} ${!} ${?} ${10} ${#a} ${#@} ${!a} ${!a:-b} ${!a[@]} ${a@Q} ${a,,} ${@:2} "${a["b c"]-}" ${a[i+1]}"#,
        r#"echo "${a:-$(git log -1 --format="%h")}" "${a:-`pwd`/b}" "${a/b/$(ls)}""#,
        "echo $( ) \"$(\n# note\n)\"",
    ];
    for script in scripts {
        let tree = format!("{:?}", parse(script).unwrap());
        assert!(!tree.contains("Unparsed"), "{script}: {tree}");
    }
}

#[test]
fn an_expansion_that_bash_would_refuse_is_unparsed() {
    for script in
        ["echo ${a", "echo ${a:-b\nls", "echo ${#a", "echo ${a[1", "echo ${a b}", "echo ${a;b}", "echo ${a@Qb}"]
    {
        assert!(format!("{:?}", parse(script)).contains("Unparsed"), "{script}");
    }
}

#[test]
fn limits_are_named() {
    assert_eq!(parse(&format!("{}a{}", "( ".repeat(100), " )".repeat(100))), Err(Limit::Nesting));
    assert_eq!(parse(&format!("echo {}", "{a,b}".repeat(30))), Err(Limit::Expansion));
    assert_eq!(parse(&format!("{}:", ":&&".repeat(300_000))), Err(Limit::Expansion));
    assert_eq!(parse(&"(${".repeat(60_000)), Err(Limit::Expansion));
    assert_eq!(parse_bash("(ls)", &Deadline::after(Duration::ZERO)), Err(Limit::Time));
}

#[test]
fn a_command_ends_before_the_operator_that_follows_it() {
    fn commands<'t>(node: &Node, text: &'t str) -> Vec<&'t str> {
        match node {
            Node::Command(command) => vec![text.get(command.span.start..command.span.end).unwrap()],
            Node::Redirected { body, .. } | Node::Subshell(body) | Node::Background(body) => commands(body, text),
            Node::Sequence(nodes) | Node::Pipeline(nodes) => nodes.iter().flat_map(|it| commands(it, text)).collect(),
            Node::Chain(links) => links.iter().flat_map(|(_, it)| commands(it, text)).collect(),
            other => panic!("{other:?}"),
        }
    }
    let plain = "a 1 && b 2>&1 | c=3 d; exit\ne # note";
    assert_eq!(commands(&parse(plain).unwrap(), plain), ["a 1", "b 2>&1", "c=3 d", "exit", "e"]);
    let other = "(a {1,2} || export b=2) & c \\; ;";
    assert_eq!(commands(&parse(other).unwrap(), other), ["a {1,2}", "export b=2", "c \\;"]);
}
