//! Small questions about parsed HCL, and how to write a string in it.

use hcl_edit::expr::{Expression, FuncCall, ObjectKey, TraversalOperator};
use hcl_edit::structure::Block;
use hcl_edit::visit::{Visit, visit_expr};

/// Calls `see` on an expression and on every expression inside it.
pub fn walk(expression: &Expression, see: impl FnMut(&Expression)) {
    struct Walker<F>(F);
    impl<F: FnMut(&Expression)> Visit for Walker<F> {
        fn visit_expr(&mut self, node: &Expression) {
            self.0(node);
            visit_expr(self, node);
        }
    }
    Walker(see).visit_expr(expression);
}

/// The names in `a.b[0]["c"]`, without other indexes. Empty for what is not a reference.
pub fn reference(expression: &Expression) -> Vec<&str> {
    let Expression::Traversal(traversal) = expression else {
        return expression.as_variable().map(|name| name.as_str()).into_iter().collect();
    };
    let Some(first) = traversal.expr.as_variable() else { return Vec::new() };
    let rest = traversal.operators.iter().filter_map(|operator| match operator.value() {
        TraversalOperator::GetAttr(name) => Some(name.as_str()),
        TraversalOperator::Index(index) => index.as_str(),
        _ => None,
    });
    std::iter::once(first.as_str()).chain(rest).collect()
}

/// The only argument of a call to the function `name`.
pub fn argument_of<'a>(name: &str, expression: &'a Expression) -> Option<&'a Expression> {
    let FuncCall { name: called, args, .. } = expression.as_func_call()?;
    args.get(0).filter(|_| called.name.as_str() == name && args.len() == 1)
}

pub fn attribute<'a>(block: &'a Block, name: &str) -> Option<&'a Expression> {
    block.body.get_attribute(name).map(|attribute| &attribute.value)
}

/// The triggers that a resource spells out, in an object or in a `merge` of objects.
pub fn triggers(resource: &Block) -> Vec<(&str, &Expression)> {
    let maps = match attribute(resource, "triggers") {
        Some(Expression::FuncCall(call)) => call.args.iter().collect(),
        other => Vec::from_iter(other),
    };
    let entries = maps.into_iter().filter_map(Expression::as_object).flat_map(|map| map.iter());
    let named = entries.filter_map(|(key, value)| match key {
        ObjectKey::Ident(name) => Some((name.as_str(), value.expr())),
        ObjectKey::Expression(name) => Some((name.as_str()?, value.expr())),
    });
    named.collect()
}

/// `resource "null_resource" "wait"`
pub fn heading(block: &Block) -> String {
    let labels = block.labels.iter().map(|label| format!(" {}", quoted(label.as_str())));
    block.ident.as_str().to_owned() + &labels.collect::<String>()
}

/// An HCL string whose value is exactly `text`.
pub fn quoted(text: &str) -> String {
    Expression::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_text_stays_text(text in r#"([a é"\\\n\t{}]|a\$\{|a%\{)*"#) {
            let parsed = hcl_edit::parser::parse_expr(&quoted(&text)).unwrap();
            prop_assert_eq!(parsed.as_str(), Some(text.as_str()));
        }
    }
}
