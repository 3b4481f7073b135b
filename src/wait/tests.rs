//! The loop on a paused clock, against scripted sources.

use std::cell::RefCell;

use super::*;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Step {
    Ready,
    Pending,
    Failed,
    Passing,
    Throttled,
    Stall,
}

/// Plays its steps, repeating the last, and notes when each look began.
struct Script<'a> {
    steps: &'a [Step],
    looks: &'a RefCell<Vec<(Instant, Step)>>,
}

impl Source for Script<'_> {
    type Output = ();

    fn goal(&self) -> String {
        "the script".into()
    }

    async fn look(&mut self) -> Result<Snapshot> {
        let step = self.steps[self.looks.borrow().len().min(self.steps.len() - 1)];
        self.looks.borrow_mut().push((Instant::now(), step));
        let verdict = match step {
            Step::Ready => Verdict::Ready,
            Step::Pending => Verdict::Pending("busy".into()),
            Step::Failed => Verdict::Failed("broken".into()),
            Step::Passing => return Err(Problem::passing("reset").into()),
            Step::Throttled => {
                let kind = Kind::Passing { retry_after: Some(5 * SECOND), throttled: true };
                return Err(Problem::new(kind, "429").into());
            }
            Step::Stall => std::future::pending().await,
        };
        Ok(Target::new("it", verdict).into())
    }

    fn output(self) {}
}

async fn play(steps: &[Step], stable: Duration) -> (Option<Problem>, Vec<(Instant, Step)>) {
    log::set_level(log::Level::Quiet);
    let looks = RefCell::default();
    let settings = Settings { deadline: Deadline::after(60 * SECOND), stable, interval: SECOND };
    let result = until_ready(Script { steps, looks: &looks }, settings).await;
    (result.err().map(|error| Problem::of(&error)), looks.into_inner())
}

#[tokio::test(start_paused = true)]
async fn no_timeline_is_falsely_ready_or_outlasts_its_deadline() {
    use Step::*;
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let common = [Ready, Ready, Ready, Pending, Pending, Passing, Throttled];
        let mut steps: Vec<Step> =
            (0..random.usize(..20)).map(|_| common[random.usize(..7)]).collect();
        steps.push([Ready, Pending, Failed, Passing, Stall][random.usize(..5)]);
        let (stable, started) = (random.u32(..6) * SECOND, Instant::now());
        let (problem, looks) = play(&steps, stable).await;
        assert!(started.elapsed() <= 60 * SECOND + Duration::from_millis(5), "seed {seed}");
        let &(ended, last) = looks.last().unwrap();
        match problem.map(|problem| problem.kind) {
            None => {
                let held = looks.iter().rev().take_while(|(_, step)| *step == Ready).last();
                assert!(ended - held.unwrap().0 >= stable, "seed {seed}");
            }
            Some(Kind::TimedOut) => assert!(started.elapsed() >= 60 * SECOND && last != Failed),
            Some(kind) => assert_eq!((kind, last), (Kind::Failed, Failed), "seed {seed}"),
        }
    }
}

#[tokio::test(start_paused = true)]
async fn polling_is_slower_after_a_429() {
    let (_, looks) = play(&[Step::Pending, Step::Throttled, Step::Pending], Duration::ZERO).await;
    let gap = |index: usize| looks[index + 1].0 - looks[index].0;
    assert_eq!((gap(0), gap(1), gap(2)), (SECOND, 5 * SECOND, 2 * SECOND));
}

#[tokio::test(start_paused = true)]
async fn a_timeout_in_a_stall_still_tells_the_last_state() {
    let (problem, _) = play(&[Step::Pending, Step::Stall], Duration::ZERO).await;
    assert_eq!(
        problem.unwrap().message,
        "timed out after 1m waiting for the script: it: busy; the last request got no answer"
    );
}
