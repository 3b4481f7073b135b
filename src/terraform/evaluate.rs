//! The value of an expression, as far as the configuration alone decides it.
//!
//! A destroy-time provisioner may not use variables or locals, so what it needs of them is worked
//! out here and written into the override.

use std::cell::Cell;

use hcl_edit::expr::{BinaryOperator, Expression, FuncCall, UnaryOperator};
use hcl_edit::template::Element;
use serde_json::Value;

use super::installed::{Module, Tree};
use super::syntax;

/// Ends the work on locals that refer to each other.
const MOST_STEPS: u32 = 500;

pub struct Evaluator<'a> {
    tree: &'a Tree,
    /// The module whose hook asks.
    asking: &'a str,
    /// Take a variable's default where its value is not known.
    guess: bool,
    steps: Cell<u32>,
}

impl<'a> Evaluator<'a> {
    pub fn known(tree: &'a Tree, module: &'a Module, expression: &Expression) -> Option<Value> {
        Self { tree, asking: &module.key, guess: false, steps: Cell::new(0) }
            .value(module, expression)
    }

    pub fn likely(tree: &'a Tree, module: &'a Module, expression: &Expression) -> Option<Value> {
        Self { tree, asking: &module.key, guess: true, steps: Cell::new(0) }
            .value(module, expression)
    }

    fn value(&self, module: &Module, expression: &Expression) -> Option<Value> {
        self.steps.set(Some(self.steps.get() + 1).filter(|&steps| steps < MOST_STEPS)?);
        let value = |inner| self.value(module, inner);
        match expression {
            Expression::Bool(flag) => Some((**flag).into()),
            Expression::Number(number) => Some(number.as_i64()?.into()),
            Expression::String(text) => Some(text.as_str().into()),
            Expression::Parenthesis(inner) => value(inner.inner()),
            Expression::StringTemplate(template) => {
                let parts = template.iter().map(|element| match element {
                    Element::Literal(text) => Some(text.as_str().to_owned()),
                    Element::Interpolation(part) => Some(value(&part.expr)?.as_str()?.to_owned()),
                    Element::Directive(_) => None,
                });
                Some(parts.collect::<Option<String>>()?.into())
            }
            Expression::Conditional(choice) => match value(&choice.cond_expr)?.as_bool()? {
                true => value(&choice.true_expr),
                false => value(&choice.false_expr),
            },
            Expression::UnaryOp(not) if *not.operator == UnaryOperator::Not => {
                Some((!value(&not.expr)?.as_bool()?).into())
            }
            Expression::BinaryOp(both) => {
                compare(*both.operator, value(&both.lhs_expr), value(&both.rhs_expr))
                    .map(Value::from)
            }
            Expression::FuncCall(call) => self.call(module, call),
            _ => self.reference(module, &syntax::reference(expression)),
        }
    }

    fn call(&self, module: &Module, call: &FuncCall) -> Option<Value> {
        let argument = self.value(module, call.args.get(0)?)?;
        match call.name.name.as_str() {
            "length" => Some(argument.as_str()?.chars().count().into()),
            // Hooks run in the root, where a path names the same file either way.
            "abspath" => Some(argument),
            _ => None,
        }
    }

    fn reference(&self, module: &Module, names: &[&str]) -> Option<Value> {
        match *names {
            ["path", "module"] => Some(module.path.as_str().into()),
            ["path", "root"] => Some(".".into()),
            ["local", name] => self.value(module, &module.config.local(name)?.1.value),
            // Only an enabled module has hooks to run.
            ["var", "enabled"] if module.key == self.asking => Some(true.into()),
            ["var", name] => self.variable(module, name),
            // GCLOUD_TF_DOWNLOAD, taken to be unset.
            ["data", "external", _, "result", "download"] => Some("".into()),
            _ => None,
        }
    }

    fn variable(&self, module: &Module, name: &str) -> Option<Value> {
        let default = || self.value(module, module.config.setting("variable", name, "default")?);
        // A root's variables can be set from outside.
        let given = self.tree.caller(module).and_then(|caller| {
            let setting = |key| caller.config.setting("module", module.name(), key);
            setting("source")?;
            setting(name).map_or_else(default, |argument| self.value(caller, argument))
        });
        given.or_else(|| self.guess.then(default)?)
    }
}

fn compare(operator: BinaryOperator, left: Option<Value>, right: Option<Value>) -> Option<bool> {
    let flags = [&left, &right].map(|side| side.as_ref().and_then(Value::as_bool));
    match operator {
        BinaryOperator::And if flags.contains(&Some(false)) => Some(false),
        BinaryOperator::Or if flags.contains(&Some(true)) => Some(true),
        BinaryOperator::And | BinaryOperator::Or => flags[0].and(flags[1]),
        BinaryOperator::Eq => Some(left? == right?),
        BinaryOperator::NotEq => Some(left? != right?),
        BinaryOperator::Greater => Some(left?.as_i64()? > right?.as_i64()?),
        _ => None,
    }
}
