//! Shows a wait: live bars on a terminal, and elsewhere a line at each change.

use std::cell::RefCell;
use std::convert::Infallible;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use tokio::time::{Instant, sleep};

use super::{Snapshot, Target, shown_duration};
use crate::system::log::{self, BUSY, GOOD};
use crate::system::problem::Problem;

const HEARTBEAT: Duration = Duration::from_secs(30);
const FRAME: Duration = Duration::from_millis(100);
const MOST_ROWS: usize = 12;

pub struct Progress {
    goal: String,
    started: Instant,
    state: RefCell<State>,
}

struct State {
    summary: String,
    printed_at: Option<Instant>,
    /// A heading, then a row for each target.
    bars: Vec<ProgressBar>,
}

impl Progress {
    pub fn new(goal: &str) -> Self {
        let state = State { summary: "no answer yet".into(), printed_at: None, bars: Vec::new() };
        Self { goal: goal.to_owned(), started: Instant::now(), state: RefCell::new(state) }
    }

    pub fn show(&self, snapshot: &Snapshot, hold: Option<Duration>) {
        let Some(terminal) = log::bars() else { return self.print_change(snapshot.summary(hold)) };
        let all = snapshot.targets.len();
        let detail = match all {
            _ if hold.is_some() || all == 0 => format!(": {}", snapshot.summary(hold)),
            1 => String::new(),
            _ => format!(": {} of {all} ready", all - snapshot.not_ready().count()),
        };
        self.heading(terminal).set_message(detail);
        let rows: Vec<&Target> = match all {
            ..=MOST_ROWS => snapshot.targets.iter().collect(),
            _ => snapshot.not_ready().take(MOST_ROWS).collect(),
        };
        let bars = &mut self.state.borrow_mut().bars;
        bars.resize_with(rows.len() + 1, || terminal.add(ProgressBar::no_length()));
        for (bar, target) in bars[1..].iter().zip(rows) {
            draw(bar, target);
        }
    }

    pub fn show_error(&self, problem: &Problem) {
        match log::bars() {
            Some(terminal) => self
                .heading(terminal)
                .set_message(log::concealed(&format!(": retrying, {problem}"))),
            None => self.print_change(format!("retrying: {problem}")),
        }
    }

    /// Animates the bars, or prints the heartbeat, even while a request stalls.
    pub async fn keep_alive(&self) -> Infallible {
        sleep(FRAME).await;
        loop {
            if let Some(terminal) = log::bars() {
                self.heading(terminal).tick();
                sleep(FRAME).await;
                continue;
            }
            let silence = self.state.borrow().printed_at.unwrap_or(self.started).elapsed();
            match HEARTBEAT.checked_sub(silence).filter(|left| !left.is_zero()) {
                Some(left) => sleep(left).await,
                None => self.print("still waiting: "),
            }
        }
    }

    fn heading(&self, terminal: &MultiProgress) -> ProgressBar {
        let bars = &mut self.state.borrow_mut().bars;
        if bars.is_empty() {
            let style = styled("{spinner:.cyan} [{elapsed}] {prefix:.bold}{wide_msg}");
            let heading = ProgressBar::new_spinner().with_style(style.tick_chars("|/-\\ "));
            bars.push(terminal.add(heading.with_prefix(format!("Waiting for {}", self.goal))));
        }
        bars[0].clone()
    }

    fn print_change(&self, summary: String) {
        if self.state.borrow().summary != summary {
            self.state.borrow_mut().summary = summary;
            self.print("");
        }
    }

    fn print(&self, preface: &str) {
        let mut state = self.state.borrow_mut();
        if state.printed_at.replace(Instant::now()).is_none() {
            log::note(format_args!("Waiting for {}", self.goal));
        }
        let elapsed = shown_duration(Duration::from_secs(self.started.elapsed().as_secs()));
        log::note(format_args!("[{elapsed}] {preface}{}", state.summary));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.state.get_mut().bars.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn draw(bar: &ProgressBar, target: &Target) {
    let colour = if target.verdict.is_ready() { GOOD } else { BUSY };
    let mark = if target.verdict.is_ready() { "done" } else { "wait" };
    let mark = if console::colors_enabled_stderr() {
        format!("{colour}{mark}{colour:#}")
    } else {
        mark.to_owned()
    };
    let template = match target.progress {
        Some((done, all)) => {
            bar.update(|state| (state.set_len(all), state.set_pos(done)).1);
            "  {prefix} {wide_msg} [{bar:12.cyan}] {pos}/{len}"
        }
        None => "  {prefix} {wide_msg}",
    };
    bar.set_style(styled(template).progress_chars("=> "));
    bar.set_prefix(mark);
    bar.set_message(Target { progress: None, ..target.clone() }.line());
}

fn styled(template: &'static str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates in this file are valid")
}
