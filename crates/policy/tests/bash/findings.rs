//! One script for each kind of thing that once went unseen.

use super::Comparison;

const SCRIPTS: &[&str] = &[
    // Expansions.
    "x=; touch w${x-a}",
    "x=; touch ${x:-'a b'}",
    "x=; y=; : ${x:+${y:=a}}; touch w$y",
    "set -- a b; touch \"${@:-c}\"",
    "set -- a b; touch \"w$*\"",
    "list=(a b); touch \"w${list[*]}\"",
    "list=(a b); touch \"w${list:-c}\"",
    "list=(); : \"${list[0]:=a}\"; touch \"w${list[@]}\"",
    "IFS=_; touch $(echo w_x)",
    "x=ab; y='a*'; touch \"w${x#\"$y\"}\"",
    "for x in [a]b; do touch \"w${x#?}\"; done",
    "touch \"w$(printf %s [as]*)\"",
    "touch [as]* w",
    "touch w$(echo a*)",
    "set -- a*; touch \"w$@\"",
    "x=a; touch \"w${x:+$'a\\tb'}\"",
    "touch {a,b}\"c\"",
    "touch {a,b}$(echo c)",
    "touch {a,b}\\ c",
    "for x in a*; do touch $x; done",
    "for x in az*; do stat $x; done",
    "echo az* | xargs stat",
    "stat $(echo a b >&2; echo b)",
    // Variables.
    "declare x=a{,1}; touch w$x",
    "list=(a w); list=c; touch \"${list[@]}\"",
    "list=(a); unset list; list+=(b); touch \"w$list\"",
    "x=a; declare x=b y=$x; touch w$y",
    "x=a; local x=b; touch w$x",
    "f() { local x=a; local x; touch w$x; }; f",
    "x=a; f() { local x=b; declare -g x=c; }; f; touch w$x",
    "readonly x=a\n{ y=a; x=b; y=b; }\ntouch w$y",
    "export DEBUG=a; unset DEBUG; DEBUG=b; bash -c 'touch w$DEBUG'",
    "set -- b; . ./library c; touch w$1",
    // Control.
    "x=a; { x=b; } > sub; touch w$x",
    "cd sub > missing/w; touch w",
    "cd missing/../sub; touch w",
    "for n in 1; do for m in 1; do x=a; break 2; done; x=b; done; touch w$x",
    "for n in 1; do ( x=a; break; x=b; touch w$x ); done",
];

#[test]
fn what_once_went_unseen_no_longer_does() {
    let mut comparison = Comparison::new();
    SCRIPTS.iter().for_each(|script| comparison.compare(script));

    assert!(comparison.routine >= 10, "only {} were compared", comparison.routine);
    comparison.assert_nothing_unseen();
}

#[test]
fn danger_is_found_in_a_word_that_the_parser_cuts_short() {
    assert_eq!(crate::support::assess("cat {/home/dev/.s,x}'sh/id'_rsa").risk(), warrant_policy::Risk::Dangerous);
}
