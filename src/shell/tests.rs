//! Properties of the expansions and builtins that take text apart themselves.

use brush_core::openfiles;
use proptest::prelude::*;

use super::Dialect;
use super::interpreter::{Interpreter, Start};
use super::words::quote;

/// It has no PATH and prints nowhere. `$x` is set.
fn shell(is_bash: bool, x: &str) -> Interpreter {
    let start = Start {
        dialect: if is_bash { Dialect::Bash } else { Dialect::Posix },
        variables: vec![("PATH".into(), String::new()), ("x".into(), x.into())],
        arguments: vec!["sh".into(), "one two".into()],
        folder: std::env::temp_dir(),
    };
    let mut shell = Interpreter::new(start, None).unwrap();
    shell.brush.replace_open_files((0..3).map(|number| (number, openfiles::null().unwrap())));
    shell
}

const ANY_TEXT: &str = r#"[-aé $`'"\\{},*?~#%:=\n]{0,10}"#;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn quoted_text_and_a_quoted_variable_stay_one_word(text in ANY_TEXT, is_bash: bool) {
        let words = [quote(&text), "\"$x\"".into(), "\"${u:-$x}\"".into()].map(Into::into);
        prop_assert_eq!(shell(is_bash, &text).expand_words(&words).unwrap(), [&*text; 3]);
    }

    #[test]
    fn trimming_a_quoted_start_or_end_leaves_the_rest(start in ANY_TEXT, end in ANY_TEXT) {
        let mut shell = shell(false, &format!("{start}{end}"));
        shell.set_variable("start", start.clone()).unwrap();
        shell.set_variable("end", end.clone()).unwrap();
        prop_assert_eq!(shell.expand_text(r#"${x#"$start"}"#).unwrap(), end);
        prop_assert_eq!(shell.expand_text(r#"${x%%"$end"}"#).unwrap(), start);
    }

    #[test]
    fn any_operator_gives_words_or_an_error_and_changes_no_set_variable(
        inside in r#"#?[xu1@#?](:?[-+?]|##?|%%?)?([aé*'"\\}]|\$x|\$\{u:-é\}){0,3}"#, is_bash: bool,
    ) {
        let mut shell = shell(is_bash, "aé a");
        let _ = shell.expand_words([&format!("${{{inside}}}").into()]);
        prop_assert_eq!(shell.expand_text("$x").unwrap(), "aé a");
    }

    #[test]
    fn printf_ends_on_any_format_and_keeps_a_string_argument_whole(
        format in r"([zé]|%[-0]?[1-9]?[sdxbc%]?|\\[nc0x]?){0,4}", text in ANY_TEXT,
    ) {
        let mut shell = shell(true, "");
        let mut printf = |format: &str| {
            let words = ["printf", "-v", "x", "--", format, &text].map(String::from);
            shell.run_words(&words, false).ok()
        };
        printf(&format);
        prop_assert_eq!(printf("%s"), Some(0));
        prop_assert_eq!(shell.expand_text("$x").unwrap(), text);
    }
}
