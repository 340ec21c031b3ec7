//! Reasons in Chinese. The sentences are in `rules.toml`; the subjects that are not names or paths are here.

use crate::{Reason, rules};

const PHRASES: &[(&str, &str)] = &[
    ("the environment", "环境变量"),
    ("a secret in the environment", "环境变量中的密钥"),
    ("inline code", "内联代码"),
    ("generated code", "动态生成的代码"),
    ("shell text", "shell 文本"),
    ("standard input", "标准输入"),
    ("the output of a download", "下载得到的内容"),
    ("text that is made when it runs", "运行时才生成的文本"),
    ("an escaped quote", "转义的引号"),
    ("while true", "while true 循环"),
    ("a script that is not saved as UTF-8", "未以 UTF-8 保存的脚本"),
    ("web search", "网页搜索"),
    ("it is over 1 MB", "大小超过 1 MB"),
    ("a danger pattern takes too long to match it", "危险模式匹配耗时过长"),
    ("it nests too deeply, or calls itself", "嵌套过深，或调用了自身"),
    ("it is too long, or expands to too much", "内容过长，或展开后内容过多"),
    ("it takes too long to read", "解析耗时过长"),
];

/// `None` for a reason that no rule of this crate gave.
pub fn message(reason: &Reason) -> Option<String> {
    Some(rules::by_id(reason.rule)?.why_zh.replace("{}", subject(&reason.subject)))
}

/// A reason's subject or an effect's target. Names and paths stay as they are.
pub fn subject(text: &str) -> &str {
    PHRASES.iter().find(|(english, _)| *english == text).map_or(text, |(_, chinese)| chinese)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use fancy_regex::Regex;

    fn source(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }

    #[test]
    fn every_phrase_that_the_source_reports_has_a_translation() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let searches = [
            (source(&folder), r#"\.(?:report|effect)\(\s*[\w&:]+,\s*"([^"]* [^"]*)""#),
            (source(&folder.join("limits.rs")), r#"=>? "([^"]*)""#),
        ];
        for (text, pattern) in searches {
            let pattern = Regex::new(pattern).unwrap();
            let phrases: Vec<_> =
                pattern.captures_iter(text.as_str()).map(|found| found.unwrap().get(1).unwrap().as_str()).collect();
            assert!(!phrases.is_empty(), "{pattern} no longer finds anything");
            let is_command = |phrase: &str| phrase.starts_with("git ") || phrase.starts_with("dsh-warrant ");
            let is_missing = |phrase: &str| !is_command(phrase) && super::subject(phrase) == phrase;
            let missing: Vec<_> = phrases.iter().filter(|phrase| is_missing(phrase)).collect();
            assert!(missing.is_empty(), "add these to PHRASES: {missing:?}");
        }
    }
}
