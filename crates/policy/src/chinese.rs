//! Reasons in Chinese. The sentences are in `rules.toml`; the subjects that are not names or paths are here.

use crate::judge::findings::worded;
use crate::{Reason, rules};

const PHRASES: &[(&str, &str)] = &[
    ("the environment", "环境变量"),
    ("a secret in the environment", "环境变量中的密钥"),
    ("inline code", "内联代码"),
    ("a callback's variable", "回调函数使用的变量"),
    ("a computed call", "运行时才确定的调用"),
    ("a computed command", "运行时才确定的命令"),
    ("a computed import", "运行时才确定的导入"),
    ("a computed path", "运行时才确定的路径"),
    ("a loop", "循环"),
    ("tagged template", "带标签的模板"),
    ("too much code", "代码过多"),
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
    Some(worded(rules::by_id(reason.rule)?.why_zh, subject(&reason.subject)))
}

/// A reason's subject or an effect's target. Names and paths stay as they are.
pub fn subject(text: &str) -> &str {
    PHRASES.iter().find(|(english, _)| *english == text).map_or(text, |(_, chinese)| chinese)
}
