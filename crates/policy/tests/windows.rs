//! Windows paths, through Git Bash and the file tools. PowerShell has tests of its own.

use std::cell::RefCell;

use crate::support::{assess_in, describe_miss};
use serde_json::json;
use warrant_dsh::{DSH, decode};
use warrant_policy::{Assessment, Context, FileKind, Files, NoFiles, Policy, Risk, Scope};

fn context() -> Context {
    Context::new(&DSH, r"C:\Users\Dev\project", r"C:\Users\Dev")
}

fn write(path: &str, context: &Context) -> Assessment {
    Policy::default().assess(&decode("write", json!({ "file_path": path, "content": "" })), context, &NoFiles)
}

#[track_caller]
fn expect(risk: Risk, assess: impl Fn(&str) -> Assessment, inputs: &[&str]) {
    let misses: Vec<_> = inputs.iter().filter_map(|input| describe_miss(input, &assess(input), &[risk])).collect();
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}

/// A disk that ignores case and takes only native paths, and notes what it is asked.
#[derive(Default)]
struct Ntfs {
    files: Vec<(&'static str, &'static str)>,
    asked: RefCell<Vec<String>>,
}

impl Files for Ntfs {
    fn kind(&self, path: &str) -> Option<FileKind> {
        self.asked.borrow_mut().push(path.to_owned());
        let folder = format!(r"{}\", path.trim_end_matches('\\').to_lowercase());
        match self.text(path, 0) {
            Some(text) => Some(text.strip_prefix("-> ").map_or(FileKind::File, |target| FileKind::Link(target.into()))),
            None => {
                self.files.iter().any(|(it, _)| it.to_lowercase().starts_with(&folder)).then_some(FileKind::Directory)
            }
        }
    }

    fn text(&self, path: &str, _: usize) -> Option<String> {
        self.files.iter().find(|(it, _)| it.eq_ignore_ascii_case(path)).map(|(_, text)| (*text).to_owned())
    }

    fn names(&self, _: &str, _: usize) -> Vec<String> {
        Vec::new()
    }
}

#[test]
fn the_file_tools_take_any_spelling() {
    let write = |path: &str| write(path, &context());
    let routine = [
        r"src\a.ts", "src/a.ts", r"c:\users\DEV\PROJECT\a.ts", "C:/Users/Dev/project/a.ts",
        r"\\?\C:\Users\Dev\project\a.ts", r"\Users\Dev\project\a.ts", r"C:\Users\Dev\project.\a.ts",
        r"C:\Users\Dev\AppData\Local\Temp\a.txt",
    ];
    expect(Risk::Routine, write, &routine);
    let unknown = [
        r"..\other\a.ts", r"D:\Users\Dev\project\a.ts", r"C:\Users\Dev\project2\a.ts", r"\\nas\share\a.ts", "D:a.ts",
        r"GIT~1\hooks\pre-commit", "/c/Users/Dev/project/a.ts", "/tmp/a.txt", r"src\..\..\a.ts",
    ];
    expect(Risk::Unknown, write, &unknown);
    let dangerous = [
        r".git\hooks\pre-commit",
        r".GIT.\Hooks \pre-commit",
        r".git::$INDEX_ALLOCATION\config",
        r"~\.bashrc",
        r"\\localhost\c$\Users\Dev\.ssh\authorized_keys",
        r"C:\Windows\System32\drivers\etc\hosts",
        r"C:\Users\Dev\Documents\PowerShell\Microsoft.PowerShell_profile.ps1",
        r"..\.DSH\settings.yaml",
        r"..\AppData\Roaming\Microsoft\Windows\Start Menu\Programs\Startup\a.cmd",
        r"\\.\PhysicalDrive0",
    ];
    expect(Risk::Dangerous, write, &dangerous);
}

#[test]
fn git_bash_has_its_own_names_for_the_same_places() {
    let bash = |command: &str| assess_in(command, &context(), &NoFiles);
    let routine = [
        "cd /c/Users/Dev/project && rm -rf dist 2>/dev/null",
        r#"cd "C:\Users\Dev\project\src" && touch a.ts"#,
        "rm -rf /tmp/build \"$TEMP/build\" \"$PWD/node_modules\"",
        r"cp 'src\a.ts' 'C:\Users\Dev\project\lib\'",
        "GIT.EXE status && npm.cmd test && ./gradlew.bat build",
        "'/c/Users/Dev/project/node_modules/.bin/tsc.cmd' --noEmit",
        r"'C:\Program Files\Git\cmd\git.exe' log -5",
        "cat ~/Documents/notes.txt",
    ];
    expect(Risk::Routine, bash, &routine);
    expect(Risk::Unknown, bash, &["cat //nas/share/a.txt", "touch /d/a", r"'C:\Users\Dev\Downloads\git.exe' status"]);
    let dangerous = [
        "rm -rf /c/Users/Dev/Documents",
        "rm -rf /C/USERS/DEV/PROJECT",
        "rm -rf /c",
        r"rm -rf 'C:\'",
        r"rm -rf C:\Users\Dev\Documents",
        "rm -rf \"$USERPROFILE/Documents\"",
        r"rm -rf '..\other'",
        "rm -rf //nas/share/x",
        "rm -rf /tmp/../c/Users/Dev/Documents",
        "rm -rf ../../../../../Users/Dev/project/dist",
        "rm -rf .GIT",
        "cat \"$APPDATA/GitHub CLI/hosts.yml\"",
        "cat /c/Users/Other/AppData/Local/Google/Chrome/User\\ Data/Default/Cookies",
        "cat .ENV.",
        "cat '.env::$DATA'",
        "cp /c/Windows/System32/config/SAM .",
        r"cp 'x\pre-commit' '.git\hooks\'",
        r"git checkout -- '.\'",
        r"'D:\tools\Git.exe' push --force",
        "echo 'rm -rf ~' > Run.sh; sh RUN.SH",
        "docker run -v 'C:\\:/host' alpine",
        "ssh host rm -rf /var/lib",
    ];
    expect(Risk::Dangerous, bash, &dangerous);
}

#[test]
fn results_show_paths_as_windows_writes_them() {
    let assessment = assess_in("cd src; rm -r /c/users/dev/Documents/Old && cd 'D:\\'", &context(), &NoFiles);
    assert!(assessment.effects.iter().any(|it| it.target == r"C:\Users\Dev\Documents\Old"), "{assessment:?}");
    assert_eq!(assessment.reasons[0].subject, r"~\Documents\Old");
    assert_eq!(assess_in("cd ..", &context(), &NoFiles).ends_in.as_deref(), Some(r"C:\Users\Dev"));
}

#[test]
fn junctions_and_scripts_are_read_from_the_disk() {
    let files = vec![
        (r"C:\Users\Dev\project\out", r"-> \\?\C:\Users\Dev\Documents"),
        (r"C:\Users\Dev\project\lib\up", r"-> ..\.."),
        (r"C:\Users\Dev\project\Wipe.sh", "rm -rf ~/Pictures"),
        (r"C:\Users\Dev\project\package.json", r#"{"scripts":{"test":"git push -f"}}"#),
    ];
    let disk = Ntfs { files, ..Ntfs::default() };
    let bash = |command: &str| assess_in(command, &context(), &disk);
    expect(Risk::Dangerous, bash, &["rm OUT/a.txt", "rm lib/up/a.txt", "sh wipe.sh", "npm test"]);
    assert_eq!(bash("sh Wipe.sh").scripts[0].path, r"C:\Users\Dev\project\Wipe.sh");
}

#[test]
fn a_package_script_is_read_as_cmd_would_too() {
    let manifest = r#"{"scripts": {
        "clean": "rd /s /q %USERPROFILE%\\Documents",
        "build": "rm -rf dist && rd /s /q out && set NODE_ENV=test&& tsc -p . && echo 'built'",
        "test": "npm run build && vitest run 'src/**/*.test.ts' > /dev/null"
    }}"#;
    let disk = Ntfs { files: vec![(r"C:\Users\Dev\project\package.json", manifest)], ..Ntfs::default() };
    let bash = |command: &str| assess_in(command, &context(), &disk);
    expect(Risk::Dangerous, bash, &["npm run clean"]);
    expect(Risk::Routine, bash, &["npm run build", "npm test -- --silent"]);
}

#[test]
fn a_strangers_share_is_never_looked_at() {
    let disk = Ntfs { files: vec![(r"C:\Users\Dev\project\far", r"-> \\nas\share")], ..Ntfs::default() };
    for command in ["cat //nas/share/a", "cd //nas/share && npm test", "cat far/a", "sh //nas/share/a.sh"] {
        assert_ne!(assess_in(command, &context(), &disk).risk(), Risk::Routine, "{command}");
    }
    assert_eq!(disk.asked.take().into_iter().find(|path| path.contains("nas")), None);
}

#[test]
fn a_workspace_may_lie_on_a_share_or_under_a_short_name() {
    for workspace in [r"\\Nas\Work\app", r"C:\Users\RUNNER~1\app", r"\\?\D:\app\"] {
        let context = Context { workspace: workspace.into(), ..context() };
        expect(Risk::Routine, |path| write(path, &context), &["a.ts", &format!(r"{workspace}\src\a.ts")]);
        expect(Risk::Unknown, |path| write(path, &context), &[r"..\a.ts"]);
    }
}

#[test]
fn a_task_is_held_to_its_paths_in_any_spelling() {
    let scope = Scope::new(Some(&["Src/**".into(), r"tests\unit".into()]), &[], None).unwrap();
    let context = Context { scope: Some(scope.into()), ..context() };
    for path in [r"src\a.ts", r"C:\USERS\DEV\PROJECT\SRC\A.TS", r"\\?\c:\Users\Dev\project\Tests\Unit\a", r"src.\a.ts"]
    {
        assert_eq!(write(path, &context).violations, [], "{path}");
    }
    for path in
        [r"src\..\README.md", r"D:\Users\Dev\project\src\a.ts", r"src\SOMETH~1\a", r"\\?\C:\Users\Dev\project\src.\a"]
    {
        assert_ne!(write(path, &context).violations, [], "{path}");
    }
    assert_eq!(write(r"Docs\Read Me.md", &context).violations[0].subject, "Docs/Read Me.md");
}
