//! `$name` and `${…}`.

use brush_parser::word::{Parameter, ParameterExpr, SpecialParameter};

use super::fields::{Part, text_of};
use super::interpreter::{Flow, Interpreter};
use super::words::{Syntax, result};

impl Interpreter {
    pub fn parameter(
        &mut self,
        source: &str,
        expression: &ParameterExpr,
        quoted: bool,
    ) -> Flow<Vec<Part>> {
        use SpecialParameter::{AllPositionalParameters, LastBackgroundProcessId, LastExitStatus};
        let values = match expression {
            // brush reads this as `${#}` with the operator `?`.
            _ if source == "${#?}" => vec![self.status.to_string().len().to_string()],
            ParameterExpr::Parameter { parameter, indirect: false } => match parameter {
                Parameter::Special(LastExitStatus) => vec![self.status.to_string()],
                Parameter::Special(LastBackgroundProcessId) => {
                    vec![self.jobs.latest.map(|id| id.to_string()).unwrap_or_default()]
                }
                Parameter::Special(AllPositionalParameters { .. }) if !quoted => {
                    self.brush.current_shell_args().to_vec()
                }
                Parameter::Named(name)
                    if let Some(variable) = self.brush.env_var(name)
                        && let brush_core::ShellValue::String(value) = variable.value() =>
                {
                    vec![value.clone()]
                }
                _ => self.brush_fields(&format!("\"{source}\""))?,
            },
            ParameterExpr::UseDefaultValues { default_value: operand, .. }
            | ParameterExpr::AssignDefaultValues { default_value: operand, .. }
            | ParameterExpr::IndicateErrorIfNullOrUnset { error_message: operand, .. }
            | ParameterExpr::UseAlternativeValue { alternative_value: operand, .. } => {
                return self.conditional(source, operand.as_deref().unwrap_or_default(), quoted);
            }
            ParameterExpr::RemoveSmallestPrefixPattern { pattern: Some(pattern), .. }
            | ParameterExpr::RemoveLargestPrefixPattern { pattern: Some(pattern), .. }
            | ParameterExpr::RemoveSmallestSuffixPattern { pattern: Some(pattern), .. }
            | ParameterExpr::RemoveLargestSuffixPattern { pattern: Some(pattern), .. }
                if self.is_plain_pattern(pattern) =>
            {
                self.trimmed(source, pattern)?
            }
            _ => {
                let inner = self.inline_substitutions(&source[1..])?;
                self.brush_fields(&format!("\"${inner}\""))?
            }
        };
        Ok(results(values, quoted))
    }

    /// `${name:-operand}` and its kin, whose operand is expanded only when it is used.
    fn conditional(&mut self, source: &str, operand: &str, quoted: bool) -> Flow<Vec<Part>> {
        let (test, operator) =
            source[..source.len() - operand.len() - 1].split_at(source.len() - operand.len() - 2);
        let present = !self.brush_fields(&format!("\"{test}+1}}\""))?.concat().is_empty();
        if present != (operator == "+") {
            return Ok(results(self.brush_fields(&format!("\"{test}{operator}}}\""))?, quoted));
        }
        let operand = if quoted {
            format!("\"{}\"", operand.replace(r"\}", "}"))
        } else {
            operand.to_owned()
        };
        let mut parts = self.parts(&operand, Syntax::Word)?;
        let name = test[2..].trim_end_matches(':');
        match (operator, text_of(&parts)) {
            ("?", message) if message.is_empty() => {
                return Err(self.fatal(format_args!("{name}: parameter not set or empty")));
            }
            ("?", message) => return Err(self.fatal(format_args!("{name}: {message}"))),
            ("=", value) => {
                self.set_variable(name, value.clone())?;
                return Ok(vec![result(value, quoted)]);
            }
            _ => {}
        }
        for part in &mut parts {
            match part {
                Part::Literal(text) => *part = result(std::mem::take(text), quoted),
                Part::Expanded(text) if quoted => *part = Part::Quoted(std::mem::take(text)),
                _ => {}
            }
        }
        Ok(parts)
    }

    /// `${name#pattern}` and its kin.
    fn trimmed(&mut self, source: &str, pattern: &str) -> Flow<Vec<String>> {
        let head = &source[..source.len() - pattern.len() - 1];
        let (suffix, longest) = (head.ends_with('%'), head.ends_with("%%") || head.ends_with("##"));
        let name = &head[..head.len() - 1 - usize::from(longest)];
        let values = self.brush_fields(&format!("\"{name}}}\""))?;
        let pattern = self.expand_pattern(pattern)?;
        Ok(values.iter().map(|value| pattern.trim(value, suffix, longest).to_owned()).collect())
    }
}

fn results(values: Vec<String>, quoted: bool) -> Vec<Part> {
    values.into_iter().flat_map(|value| [Part::Break, result(value, quoted)]).skip(1).collect()
}
