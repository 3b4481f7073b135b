//! Expanding words. brush works out each `${…}`, sum and file name; `$(…)` has to run here.

use brush_parser::ast;
use brush_parser::word::{self, WordPiece, WordPieceWithSource};

use super::fields::{self, Part, text_of};
use super::interpreter::{Flow, Interpreter, block_on, parameters};
use super::patterns::Pattern;

const PATTERN_CHARACTERS: [char; 4] = ['*', '?', '[', '('];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Word,
    /// A word in which `~` also counts after a colon.
    Assigned,
    Heredoc,
}

pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

impl Interpreter {
    /// A command's arguments: split into fields, with patterns replaced by file names.
    pub fn expand_words<'a>(
        &mut self,
        words: impl IntoIterator<Item = &'a ast::Word>,
    ) -> Flow<Vec<String>> {
        let mut expanded = Vec::new();
        for word in words {
            let word = self.with_forward_slashes(&word.value);
            if self.has_braces(&word) {
                let word = self.inline_substitutions(&word)?;
                expanded.extend(self.brush_fields(&word)?);
                continue;
            }
            let parts = self.parts(&word, Syntax::Word)?;
            for field in fields::split(parts, &self.brush.ifs(), usize::MAX) {
                match pattern_of(&field) {
                    Some(pattern) => expanded.extend(self.brush_fields(&pattern)?),
                    None => expanded.push(text_of(&field)),
                }
            }
        }
        Ok(expanded)
    }

    pub fn expand_text(&mut self, word: &str) -> Flow<String> {
        Ok(text_of(&self.parts(word, Syntax::Word)?))
    }

    pub fn expand_assigned(&mut self, word: &str) -> Flow<String> {
        Ok(text_of(&self.parts(&self.with_forward_slashes(word), Syntax::Assigned)?))
    }

    pub fn expand_heredoc(&mut self, body: &str) -> Flow<String> {
        Ok(text_of(&self.parts(body, Syntax::Heredoc)?))
    }

    pub fn expand_pattern(&mut self, word: &str) -> Flow<Pattern> {
        Ok(Pattern::new(&self.parts(word, Syntax::Word)?))
    }

    /// False for what only brush matches: bash's `@(a|b)`, or any pattern under `nocasematch`.
    pub fn is_plain_pattern(&self, word: &str) -> bool {
        let options = self.brush.options();
        let extended = ["@(", "!(", "?(", "+(", "*("].iter().any(|start| word.contains(start));
        !(options.case_insensitive_conditionals || options.extended_globbing && extended)
    }

    pub fn calculate(&mut self, sum: &str) -> Flow<String> {
        let sum = self.expand_heredoc(sum)?;
        Ok(self.brush_fields(&format!("\"$(( {sum} ))\""))?.concat())
    }

    /// The word with each `$(…)` replaced by its quoted output, for brush to expand the rest.
    pub fn inline_substitutions(&mut self, word: &str) -> Flow<String> {
        if !word.contains("$(") && !word.contains('`') {
            return Ok(word.to_owned());
        }
        let pieces = self.pieces(word, Syntax::Word)?;
        self.inline_pieces(word, &pieces, "")
    }

    fn inline_pieces(
        &mut self,
        word: &str,
        pieces: &[WordPieceWithSource],
        quotes: &str,
    ) -> Flow<String> {
        let mut inlined = String::new();
        for piece in pieces {
            let source = &word[piece.start_index..piece.end_index];
            inlined += &match &piece.piece {
                WordPiece::DoubleQuotedSequence(inner) => {
                    format!("\"{}\"", self.inline_pieces(word, inner, "\"")?)
                }
                _ if source.contains("$(") && !source.starts_with('\'')
                    || source.starts_with('`') =>
                {
                    let mut parts = Vec::new();
                    self.push_piece(word, piece, true, &mut parts)?;
                    format!("{quotes}{}{quotes}", quote(&text_of(&parts)))
                }
                _ => source.to_owned(),
            };
        }
        Ok(inlined)
    }

    fn pieces(&self, word: &str, syntax: Syntax) -> Flow<Vec<WordPieceWithSource>> {
        let mut options = self.brush.parser_options();
        options.tilde_expansion_after_colon = syntax == Syntax::Assigned;
        let pieces = match syntax {
            Syntax::Heredoc => word::parse_heredoc(word, &options),
            Syntax::Word | Syntax::Assigned => word::parse(word, &options),
        };
        // brush's message would quote the word, which may be a secret.
        pieces
            .map_err(|_| self.fatal("cannot parse a word: a quote or a substitution is not closed"))
    }

    pub fn parts(&mut self, word: &str, syntax: Syntax) -> Flow<Vec<Part>> {
        let quoted = syntax == Syntax::Heredoc;
        if !word.contains(['$', '`', '\\']) && (quoted || !word.contains(['\'', '"', '~'])) {
            return Ok(vec![Part::Literal(word.to_owned())]);
        }
        let mut parts = Vec::new();
        for piece in self.pieces(word, syntax)? {
            self.push_piece(word, &piece, quoted, &mut parts)?;
        }
        Ok(parts)
    }

    fn push_piece(
        &mut self,
        word: &str,
        piece: &WordPieceWithSource,
        quoted: bool,
        parts: &mut Vec<Part>,
    ) -> Flow<()> {
        let source = &word[piece.start_index..piece.end_index];
        let part = match &piece.piece {
            WordPiece::Text(text) if text == "$" && word[piece.end_index..].starts_with('{') => {
                return Err(self.fatal("bad substitution: cannot parse what follows `${`"));
            }
            WordPiece::Text(text) if quoted => Part::Quoted(text.replace("\\\n", "")),
            WordPiece::Text(text) => Part::Literal(text.clone()),
            WordPiece::SingleQuotedText(text) => Part::Quoted(text.clone()),
            WordPiece::EscapeSequence(text) => Part::Quoted(text[1..].to_owned()),
            WordPiece::AnsiCQuotedText(_) | WordPiece::TildeExpansion(_) => {
                Part::Quoted(self.brush_fields(source)?.concat())
            }
            WordPiece::DoubleQuotedSequence(inner)
            | WordPiece::GettextDoubleQuotedSequence(inner) => {
                parts.extend(inner.is_empty().then(|| Part::Quoted(String::new())));
                return inner
                    .iter()
                    .try_for_each(|piece| self.push_piece(word, piece, true, parts));
            }
            WordPiece::ParameterExpansion(expression) => {
                parts.extend(self.parameter(source, expression, quoted)?);
                return Ok(());
            }
            WordPiece::CommandSubstitution(text) => result(self.substitute(text)?, quoted),
            WordPiece::BackquotedCommandSubstitution(text) => {
                result(self.substitute(&unescape_backquoted(text, quoted))?, quoted)
            }
            WordPiece::ArithmeticExpression(sum) => result(self.calculate(&sum.value)?, quoted),
        };
        parts.push(part);
        Ok(())
    }

    fn has_braces(&self, word: &str) -> bool {
        self.brush.options().perform_brace_expansion
            && word.contains('{')
            && word::parse_brace_expansions(word, &self.brush.parser_options()).is_ok_and(
                |pieces| {
                    pieces
                        .iter()
                        .flatten()
                        .any(|piece| matches!(piece, word::BraceExpressionOrText::Expr(_)))
                },
            )
    }

    pub fn brush_fields(&mut self, word: &str) -> Flow<Vec<String>> {
        block_on(self.brush.full_expand_and_split_string(&parameters(), word))
            .map_err(|error| self.fatal(error))
    }
}

pub fn result(text: String, quoted: bool) -> Part {
    if quoted { Part::Quoted(text) } else { Part::Expanded(text) }
}

/// The field as a word that means only its pattern, if it has one.
fn pattern_of(field: &[Part]) -> Option<String> {
    let active = |part: &Part| matches!(part, Part::Literal(text) | Part::Expanded(text) if text.contains(PATTERN_CHARACTERS));
    field.iter().any(active).then(|| {
        let mut word = String::new();
        for part in field {
            match part {
                Part::Literal(text) | Part::Expanded(text) => {
                    for character in text.chars() {
                        if "\\'\"$`{~".contains(character) || character.is_whitespace() {
                            word += &quote(&character.to_string());
                        } else {
                            word.push(character);
                        }
                    }
                }
                other => word += &quote(&text_of(std::slice::from_ref(other))),
            }
        }
        word
    })
}

fn unescape_backquoted(text: &str, quoted: bool) -> String {
    let unescape = |text: &str| {
        let text = text.replace(r"\$", "$");
        if quoted { text.replace("\\\"", "\"") } else { text }
    };
    text.split(r"\\").map(unescape).collect::<Vec<_>>().join(r"\")
}
