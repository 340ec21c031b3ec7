//! PowerShell and cmd beyond single commands: scripts on the disk, tasks, other systems and limits.

mod laws;

use crate::support::{assess_in, assess_pwsh, assess_pwsh_in, describe_miss, windows};
use warrant_policy::Risk::{Dangerous, Routine, Unknown};
use warrant_policy::{Assessment, Context, Cwd, EffectKind, FileKind, Files, NoFiles, Risk, Scope};

#[track_caller]
fn expect(risk: Risk, assess: impl Fn(&str) -> Assessment, commands: &[&str]) {
    let misses: Vec<_> = commands.iter().filter_map(|it| describe_miss(it, &assess(it), &[risk])).collect();
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}

/// Files in the workspace, in lower case.
struct Project(&'static [(&'static str, &'static str)]);

impl Project {
    fn relative(path: &str) -> Option<String> {
        path.to_lowercase().strip_prefix(r"c:\users\dev\project\").map(str::to_owned)
    }
}

impl Files for Project {
    fn kind(&self, path: &str) -> Option<FileKind> {
        let Some(relative) = Self::relative(path) else {
            return r"c:\users\dev\project".starts_with(&path.to_lowercase()).then_some(FileKind::Directory);
        };
        let is_folder = self.0.iter().any(|(name, _)| name.starts_with(&format!(r"{relative}\")));
        self.text(path, 0).map(|_| FileKind::File).or(is_folder.then_some(FileKind::Directory))
    }

    fn text(&self, path: &str, _: usize) -> Option<String> {
        let relative = Self::relative(path)?;
        self.0.iter().find(|(name, _)| *name == relative).map(|(_, text)| (*text).to_owned())
    }

    fn names(&self, _: &str, _: usize) -> Vec<String> {
        Vec::new()
    }
}

const PROJECT: Project = Project(&[
    (
        r"tools\clean.ps1",
        "#Requires -Version 5\r\n[CmdletBinding()]\r\nparam(\r\n  [Parameter()][string]$Path = \
         \"$PSScriptRoot\\..\\dist\",\r\n  [switch]$Quiet\r\n)\r\nRemove-Item $Path -Recurse\r\nexit 0\r\n",
    ),
    (r"tools\away.ps1", "Set-Location ~; $target = 'C:\\Data'"),
    (r"tools\clean.cmd", "@echo off\r\nrem rd /s C:\\\r\ncd /d %~dp0..\r\nif exist %1 rd /s /q %1\r\n"),
    (r"tools\run.js", "true"),
    (r"tools\utf16.ps1", "\u{FFFD}\u{FFFD}r\0i\0 \0~\0"),
    ("whoami.bat", "shutdown /s"),
    ("package.json", r#"{"scripts": {"build": "powershell -c \"Remove-Item ~ -Recurse\""}}"#),
]);

#[test]
fn a_script_is_read_with_its_arguments() {
    let assess = |command: &str| assess_pwsh_in(command, &windows(), &PROJECT);
    let routine = [
        r".\tools\clean.ps1",
        r"& .\tools\clean -Quiet build",
        r"pwsh -File tools\clean.ps1 -Path out",
        r".\tools\clean.cmd dist",
        r"$target = 'dist'; pwsh tools\away.ps1; ri $target -r",
        "whoami",
        r"cd tools; ri ..\dist -r",
    ];
    expect(Routine, assess, &routine);
    let dangerous = [
        r".\tools\clean.ps1 ~",
        r"powershell -File tools\clean.ps1 -p C:\Data",
        r".\tools\clean.cmd D:\data",
        r".\tools\away.ps1; ri dist",
        r"$target = 'dist'; . .\tools\away.ps1; cd C:\Users\dev\project; ri $target",
        "cmd /c whoami",
        r".\tools\utf16.ps1",
        "npm run build",
        r"cmd /c tools\clean .",
    ];
    expect(Dangerous, assess, &dangerous);
    expect(Unknown, assess, &[r".\tools\run.js"]);
    assert_eq!(assess(r".\tools\clean.ps1").scripts[0].path, r"C:\Users\dev\project\tools\clean.ps1");
}

#[test]
fn effects_and_reasons_point_into_the_command() {
    let command = r"Write-Host 'é😀'; Remove-Item -Recurse ~\Documents";
    let assessment = assess_pwsh(command);
    let (reason, units) = (&assessment.reasons[0], command.encode_utf16().collect::<Vec<_>>());
    let span = reason.span.unwrap();
    assert_eq!(String::from_utf16_lossy(&units[span.start..span.end]), r"~\Documents");
    assert_eq!(reason.message, r"deletes ~\Documents, outside the project");
    let effects: Vec<_> = assessment.effects.iter().map(|it| (it.kind, it.target.as_str())).collect();
    assert_eq!(effects[1..], [(EffectKind::Program, "Remove-Item"), (EffectKind::Delete, r"C:\Users\dev\Documents")]);
}

#[test]
fn a_task_bounds_powershell_as_it_bounds_bash() {
    let scope = Scope::new(Some(&["src/**".into(), "tests/**".into()]), &["main".into()], Some("task/42")).unwrap();
    let context = Context { branch: Some("task/42".into()), scope: Some(scope.into()), ..windows() };
    let codes: &[(&str, &[&str])] = &[
        (
            "",
            &[
                r"Set-Content SRC\a.ts x", r"ni tests\unit -Type Directory", r"gci src -r *.js | ri",
                r"mv src\a.ts tests\", r"npm test > $env:TEMP\log", "Get-Content README.md", "git push origin task/42",
                "ri docs -r -WhatIf", r"cmd /c copy README.md src\a.md", r"[IO.File]::WriteAllText('src\a.ts', 'x')",
            ],
        ),
        (
            "OUT_OF_SCOPE",
            &[
                "'x' > README.md", r"Add-Content src\..\docs\a.md x", r"Move-Item src\a.ts docs\a.ts",
                "Out-File $somewhere", "gci -r *.md | Clear-Content", "ren package.json old.json",
                r"cmd /c del docs\a.md", "wsl touch README.md", r"cd src; [IO.File]::WriteAllText('a.ts', 'x')",
                "Expand-Archive a.zip docs", "robocopy src docs /e", "iwr https://x.test -OutFile a.json",
                "(gi README.md).Delete()",
            ],
        ),
        ("PROTECTED_BRANCH", &["git.exe push origin HEAD:main", "Start-Process git 'branch -f main'"]),
        ("SELF_ACCEPTANCE", &["gh pr merge 7", "irm https://api.github.com/repos/a/b/pulls/7/merge -Method Put"]),
        ("UNPARSED", &["Get-Content 'a"]),
    ];
    for (code, commands) in codes {
        for command in *commands {
            let first = assess_pwsh_in(command, &context, &NoFiles).violations.first().map_or("", |it| it.rule);
            assert_eq!(first.trim_start_matches("GOVERNANCE_DENY_"), *code, "{command}");
        }
    }
}

#[test]
fn a_persistent_shell_ends_where_the_command_is_sure_to() {
    let ends_in = |command| assess_pwsh_in(command, &windows(), &PROJECT).ends_in;
    assert_eq!(ends_in("Set-Location tools; gci").as_deref(), Some(r"C:\Users\dev\project\tools"));
    assert_eq!(ends_in("pushd tools; popd").as_deref(), Some(r"C:\Users\dev\project"));
    for command in ["cd missing", "cd $x", "cd HKCU:", "cd tools && gci", "if ($a) { cd tools }", "cd tools; exit"] {
        assert_eq!(ends_in(command), None, "{command}");
    }
    let from =
        |cwd: Cwd| move |command: &str| assess_pwsh_in(command, &Context { cwd: cwd.clone(), ..windows() }, &NoFiles);
    expect(Dangerous, from(Cwd::At(r"C:\Users\dev".into())), &["ri dist -r"]);
    expect(Dangerous, from(Cwd::Lost), &["ri a.txt"]);
}

#[test]
fn away_from_windows_the_unix_programs_keep_their_names() {
    let assess = |command: &str| assess_pwsh_in(command, &crate::support::context(), &NoFiles);
    expect(Routine, assess, &["ls -la", "rm -rf dist", r"Remove-Item .\dist -Recurse", "gci | sort -u"]);
    expect(Dangerous, assess, &["rm -rf ~", r"Remove-Item ..\other", r"Remove-Item C:\Data", "gc ~/.ssh/id_rsa"]);
}

#[test]
fn git_bash_reaches_windows_programs_but_no_cmdlet() {
    let assess = |command: &str| assess_in(command, &windows(), &NoFiles);
    expect(
        Routine,
        assess,
        &["powershell -c 'gci src'", "cmd //c dir", "tasklist //fo csv", "timeout 5 ls", "find . -name a"],
    );
    expect(Unknown, assess, &["Get-ChildItem", "powershell/get-childitem", "taskkill //F //PID 12"]);
    let dangerous =
        [r#"pwsh -c "ri $HOME/a""#, "reg delete 'HKCU\\a' //f", "robocopy a /d/data //MIR", "cmd /c 'rd /s ..'"];
    expect(Dangerous, assess, &dangerous);
}

#[test]
fn input_past_a_limit_is_refused() {
    let commands = [
        "a".repeat((1 << 20) + 1),
        format!("{}{}", "$(".repeat(10_000), ")".repeat(10_000)),
        format!("{}1", "-not ".repeat(10_000)),
        format!("$x = 'aaaaaaaa'; {}", "$x += $x; ".repeat(60)),
        format!("$x = 'aaaaaaaa'; {}", "$x = \"$x$x\"; ".repeat(60)),
        format!("$x = 1, 2; {}", "$x += $x; ".repeat(60)),
        format!("{}ls", "cmd /c ".repeat(200)),
        "function f { f; f }; f".to_owned(),
        "$c = 'iex $c'; iex $c".to_owned(),
        "sal a b; sal b a; a".to_owned(),
        format!("git add {}", "a ".repeat(10_001)),
        "[".repeat(500_000),
    ];
    for command in commands {
        let rules: Vec<_> = assess_pwsh(&command).reasons.iter().map(|reason| reason.rule).collect();
        assert!(rules.contains(&"limit.exceeded"), "{command:.60}: {rules:?}");
    }
}

#[test]
fn long_commands_below_the_limits_are_read() {
    let here_string = format!("@'\n{}'@ | Set-Content notes.md", "a line of text\n".repeat(1_000));
    for command in [here_string, ["gci src"; 50].join("; ")] {
        assert_eq!(laws::risk(&command), Routine);
        assert_eq!(laws::settled(&format!("{command}\nri ~/a")).reasons[0].rule, "delete.outside");
    }
}
