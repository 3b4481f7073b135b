//! `echo` and `printf`.

use brush_core::CommandArg;
use brush_core::escape::{EscapeExpansionMode, expand_backslash_escapes};

use crate::shell::Dialect;
use crate::shell::interpreter::{Flow, Interpreter};

pub fn echo(shell: &mut Interpreter, mut arguments: &[String]) -> Flow {
    let posix = shell.dialect == Dialect::Posix;
    let (mut escapes, mut newline) = (posix, true);
    while let Some(flags) = arguments.first().and_then(|word| word.strip_prefix('-')) {
        let known = match shell.dialect {
            Dialect::Posix => flags == "n" && newline,
            Dialect::Bash => !flags.is_empty() && flags.chars().all(|flag| "neE".contains(flag)),
        };
        if !known {
            break;
        }
        newline &= !flags.contains('n');
        escapes = flags.rfind(['e', 'E']).map_or(escapes, |index| flags[index..].starts_with('e'));
        arguments = &arguments[1..];
    }
    let text = arguments.join(" ");
    let (mut bytes, finished) = match escapes {
        true => expand_backslash_escapes(
            &known_escapes(shell, &text, true),
            EscapeExpansionMode::EchoBuiltin,
        )
        .map_err(|error| shell.fatal(error))?,
        false => (text.into_bytes(), true),
    };
    bytes.extend((newline && finished).then_some(b'\n'));
    shell.print(bytes)
}

/// brush's, which never ends if the format uses no argument, and takes any text for a number.
pub fn printf(shell: &mut Interpreter, arguments: &[String]) -> Flow {
    let mut start = if arguments.first().is_some_and(|word| word == "-v") { 2 } else { 0 };
    start += usize::from(arguments.get(start).is_some_and(|word| word == "--"));
    let Some(format) = arguments.get(start) else {
        return Ok(shell.fail(2, "printf: give a format"));
    };
    let mut words = arguments[..start].to_vec();
    words.push(known_escapes(shell, format, false));
    let mut status = 0;
    for (value, conversion) in
        arguments[start + 1..].iter().zip(conversions(format).into_iter().cycle())
    {
        let (is_valid, wanted) = match conversion {
            'd' | 'i' | 'o' | 'u' | 'x' | 'X' | '*' => (is_whole_number(value), "a whole number"),
            'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
                (is_whole_number(value) || value.trim().parse::<f64>().is_ok(), "a number")
            }
            _ => {
                words.push(value.clone());
                continue;
            }
        };
        if !is_valid {
            status = shell.fail(1, format_args!("printf: `{value}` is not {wanted}"));
        }
        words.push(if is_valid && !value.is_empty() { value.clone() } else { "0".to_owned() });
    }
    Ok(shell.run_brush_builtin("printf", words.into_iter().map(CommandArg::from))?.max(status))
}

/// The letter that each argument is printed by.
fn conversions(format: &str) -> Vec<char> {
    let mut letters = Vec::new();
    let mut characters = format.chars();
    while characters.any(|character| character == '%') {
        for character in characters.by_ref() {
            letters.extend(
                (character == '*' || character.is_ascii_alphabetic() && !"hlL".contains(character))
                    .then_some(character),
            );
            if !"-+ #'.*$0123456789hlL".contains(character) {
                break;
            }
        }
    }
    letters
}

fn is_whole_number(value: &str) -> bool {
    let digits = value.trim().trim_start_matches(['+', '-']);
    let (digits, radix) = digits
        .strip_prefix("0x")
        .or(digits.strip_prefix("0X"))
        .map_or((digits, 10), |digits| (digits, 16));
    value.starts_with(['\'', '"']) || digits.chars().all(|digit| digit.is_digit(radix))
}

/// Doubles each backslash that the dialect leaves alone, as in `C:\Users`. `\c` stops the output.
fn known_escapes(shell: &Interpreter, text: &str, can_stop: bool) -> String {
    let mut result = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        result.push(character);
        if character == '\\' {
            let bash = shell.dialect == Dialect::Bash;
            let known = |next: &char| {
                "\\abefnrtv01234567".contains(*next)
                    || (can_stop && *next == 'c')
                    || (bash && "xuUE\"".contains(*next))
            };
            result.push(characters.next_if(known).unwrap_or('\\'));
        }
    }
    result
}
