//! Lists, conditions and loops.

use brush_parser::ast::{
    self, AndOr, BinaryPredicate, CaseItemPostAction, CompoundCommand, ExtendedTestExpr,
};

use super::builtins::ERR_TRAP;
use super::interpreter::{Flow, Interpreter, Stop};
use super::words::quote;
use crate::system::problem::Problem;

impl Interpreter {
    /// Nothing runs unless all of the text parses.
    pub fn run_text(&mut self, text: &str) -> Flow {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        self.run_parsed(&self.parse(&text)?)
    }

    pub fn parse(&self, text: &str) -> Flow<ast::Program> {
        self.brush.parse(text.as_bytes()).map_err(|error| {
            let problem = Problem::usage(format!("cannot parse the shell text: {error}"));
            let hint = "look for a quote, bracket, heredoc or block that is not closed";
            self.report(&problem.hint(hint));
            Stop::Exit(2)
        })
    }

    pub fn run_parsed(&mut self, program: &ast::Program) -> Flow {
        program.complete_commands.iter().try_fold(0, |_, list| self.run_list(list))
    }

    pub fn run_list(&mut self, list: &ast::CompoundList) -> Flow {
        for ast::CompoundListItem(chain, separator) in &list.0 {
            if self.brush.options().do_not_execute_commands {
                break;
            }
            let status = match separator {
                ast::SeparatorOperator::Async => self.start_job(chain)?,
                ast::SeparatorOperator::Sequence => self.run_chain(chain)?,
            };
            self.set_status(status);
        }
        Ok(self.status)
    }

    pub fn run_chain(&mut self, chain: &ast::AndOrList) -> Flow {
        let mut status = self.run_link(&chain.first, !chain.additional.is_empty())?;
        for (index, link) in chain.additional.iter().enumerate() {
            if let (AndOr::And(next), true) | (AndOr::Or(next), false) = (link, status == 0) {
                status = self.run_link(next, index + 1 < chain.additional.len())?;
            }
        }
        Ok(status)
    }

    fn run_link(&mut self, pipeline: &ast::Pipeline, tested: bool) -> Flow {
        let tested = tested || pipeline.bang;
        let status = self.testing(tested, |shell| shell.run_pipeline(&pipeline.seq))?;
        let status = if pipeline.bang { i32::from(status == 0) } else { status };
        self.set_status(status);
        self.act_on_signal()?;
        if tested || judges_its_own_commands(pipeline) { Ok(status) } else { self.judge(status) }
    }

    /// Applies `set -e`.
    pub fn judge(&mut self, status: i32) -> Flow {
        if status != 0 && !self.tested {
            self.testing(true, |shell| shell.run_trap(ERR_TRAP))?;
            if self.brush.options().exit_on_nonzero_command_exit {
                return Err(Stop::Exit(status));
            }
        }
        Ok(status)
    }

    fn testing<T>(&mut self, tested: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.tested;
        self.tested |= tested;
        let result = body(self);
        self.tested = before;
        result
    }

    fn holds(&mut self, condition: &ast::CompoundList) -> Flow<bool> {
        Ok(self.testing(true, |shell| shell.run_list(condition))? == 0)
    }

    pub fn run_command(&mut self, command: &ast::Command) -> Flow {
        match command {
            ast::Command::Simple(simple) => self.run_simple(simple, false),
            ast::Command::Compound(compound, redirects) => {
                self.redirected(redirects.as_ref(), |shell| shell.run_compound(compound))
            }
            ast::Command::Function(_) => self.delegate(command.clone()),
            ast::Command::ExtendedTest(test, redirects) => {
                self.redirected(redirects.as_ref(), |shell| Ok(i32::from(!shell.test(&test.expr)?)))
            }
        }
    }

    pub fn run_compound(&mut self, compound: &CompoundCommand) -> Flow {
        match compound {
            CompoundCommand::BraceGroup(group) => self.run_list(&group.list),
            CompoundCommand::Subshell(group) => {
                Ok(self.subshell().run_to_end(|shell| shell.run_list(&group.list)))
            }
            CompoundCommand::IfClause(clause) => self.run_if(clause),
            CompoundCommand::CaseClause(clause) => self.run_case(clause),
            CompoundCommand::WhileClause(clause) => {
                self.run_loop(&clause.1, |shell| shell.holds(&clause.0))
            }
            CompoundCommand::UntilClause(clause) => {
                self.run_loop(&clause.1, |shell| Ok(!shell.holds(&clause.0)?))
            }
            CompoundCommand::ForClause(clause) => self.run_for(clause),
            CompoundCommand::ArithmeticForClause(clause) => self.run_counted(clause),
            CompoundCommand::Arithmetic(sum) => {
                Ok(i32::from(self.calculate(&sum.expr.value)? == "0"))
            }
            CompoundCommand::Coprocess(_) => Err(self.fatal("coproc is not supported")),
        }
    }

    fn run_if(&mut self, clause: &ast::IfClauseCommand) -> Flow {
        let elses =
            clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(elses)
        {
            if condition.map_or(Ok(true), |condition| self.holds(condition))? {
                return self.run_list(body);
            }
        }
        Ok(0)
    }

    fn run_case(&mut self, clause: &ast::CaseClauseCommand) -> Flow {
        let value = self.expand_text(&clause.value.value)?;
        let (mut status, mut falling) = (0, false);
        for case in &clause.cases {
            let mut matched = falling;
            for pattern in &case.patterns {
                matched = matched || self.matches(&value, pattern)?;
            }
            if matched {
                status = case.cmd.as_ref().map_or(Ok(0), |body| self.run_list(body))?;
                falling = match case.post_action {
                    CaseItemPostAction::ExitCase => break,
                    CaseItemPostAction::UnconditionallyExecuteNextCaseItem => true,
                    CaseItemPostAction::ContinueEvaluatingCases => false,
                };
            }
        }
        Ok(status)
    }

    fn run_for(&mut self, clause: &ast::ForClauseCommand) -> Flow {
        let mut values = match &clause.values {
            Some(words) => self.expand_words(words)?.into_iter(),
            None => self.brush.current_shell_args().to_vec().into_iter(),
        };
        self.run_loop(&clause.body, |shell| match values.next() {
            Some(value) => shell.set_variable(&clause.variable_name, value).map(|()| true),
            None => Ok(false),
        })
    }

    fn run_counted(&mut self, clause: &ast::ArithmeticForClauseCommand) -> Flow {
        let mut step = &clause.initializer;
        let condition = clause.condition.as_ref().filter(|sum| !sum.value.trim().is_empty());
        self.run_loop(&clause.body, |shell| {
            if let Some(sum) = std::mem::replace(&mut step, &clause.updater) {
                shell.calculate(&sum.value)?;
            }
            condition.map_or(Ok(true), |sum| Ok(shell.calculate(&sum.value)? != "0"))
        })
    }

    fn run_loop(
        &mut self,
        body: &ast::DoGroupCommand,
        mut advance: impl FnMut(&mut Self) -> Flow<bool>,
    ) -> Flow {
        self.loops += 1;
        let mut status = 0;
        let flow = loop {
            let round = match advance(self) {
                Ok(true) => self.run_list(&body.list),
                Ok(false) => break Ok(status),
                Err(stop) => Err(stop),
            };
            status = match round {
                Ok(status) => status,
                Err(Stop::Continue(0)) => 0,
                Err(Stop::Break(0)) => break Ok(0),
                Err(Stop::Continue(outer)) => break Err(Stop::Continue(outer - 1)),
                Err(Stop::Break(outer)) => break Err(Stop::Break(outer - 1)),
                Err(stop) => break Err(stop),
            };
        };
        self.loops -= 1;
        flow
    }

    fn matches(&mut self, value: &str, pattern: &ast::Word) -> Flow<bool> {
        if self.is_plain_pattern(&pattern.value) {
            return Ok(self.expand_pattern(&pattern.value)?.matches(value));
        }
        let like = BinaryPredicate::StringExactlyMatchesPattern;
        self.test(&ExtendedTestExpr::BinaryTest(like, quote(value).into(), pattern.clone()))
    }

    fn test(&mut self, test: &ExtendedTestExpr) -> Flow<bool> {
        use BinaryPredicate::{
            StringDoesNotExactlyMatchPattern as Unlike, StringExactlyMatchesPattern as Like,
        };
        use ExtendedTestExpr::{And, BinaryTest, Not, Or, Parenthesized, UnaryTest};
        let expr = match test {
            And(left, right) => return Ok(self.test(left)? && self.test(right)?),
            Or(left, right) => return Ok(self.test(left)? || self.test(right)?),
            Not(inner) => return Ok(!self.test(inner)?),
            Parenthesized(inner) => return self.test(inner),
            BinaryTest(predicate @ (Like | Unlike), value, pattern)
                if self.is_plain_pattern(&pattern.value) =>
            {
                let value = self.expand_text(&value.value)?;
                return Ok(self.matches(&value, pattern)? == matches!(predicate, Like));
            }
            UnaryTest(predicate, word) => {
                UnaryTest(predicate.clone(), self.inline_substitutions(&word.value)?.into())
            }
            BinaryTest(predicate, left, right) => BinaryTest(
                predicate.clone(),
                self.inline_substitutions(&left.value)?.into(),
                self.inline_substitutions(&right.value)?.into(),
            ),
        };
        let command = ast::ExtendedTestExprCommand { expr, loc: Default::default() };
        Ok(self.delegate(ast::Command::ExtendedTest(command, None))? == 0)
    }
}

/// `set -e` looks inside a block, not at it: `{ false && true; }` does not end the shell.
fn judges_its_own_commands(pipeline: &ast::Pipeline) -> bool {
    matches!(pipeline.seq.as_slice(), [ast::Command::Compound(block, _)]
        if !matches!(block, CompoundCommand::Subshell(_) | CompoundCommand::Arithmetic(_)))
}
