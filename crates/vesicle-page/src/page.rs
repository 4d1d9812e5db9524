//! A page in the making.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::IgnoredAny;
use vesicle_engine::{Simulation, Step};
use vesicle_model::{Sources, System};
use vesicle_report::Stop;
use vesicle_report::record::{self, Chooser, End, Header, Replay};

use crate::bag::clipped;
use crate::frame::Frame;
use crate::live::Live;
use crate::moment::{Id, Moment};
use crate::recorded::{Labels, Recorded};
use crate::reel::Reel;
use crate::rules::Rules;
use crate::web;

const CHANNELS: usize = 600;
const ERROR_LENGTH: usize = 1000;

/// What holds for the whole run.
#[derive(Serialize)]
struct Head {
    title: String,
    /// None if it did not choose the steps.
    seed: Option<String>,
    /// None while the run goes on, and for a record that was cut short.
    stop: Option<Stop>,
    steps: Option<String>,
    error: Option<String>,
    /// The pairs of regions between which something crossed in a step that was looked at.
    channels: BTreeSet<(Id, Id)>,
    #[serde(flatten)]
    rules: Rules,
}

/// A run as one self-contained page of under 20 MB, however long and large the run is.
pub struct Page {
    head: Head,
    reel: Reel,
    /// The latest step, if it got no frame. It will need one if it turns out to be the last.
    passed: Option<Step>,
}

impl Page {
    fn new<C>(header: Header<C>, first: &impl Moment) -> Self {
        let mut rules = Rules::new(&header.sources, header.rules);
        let frame = Frame::new(first, &mut rules);
        let head = Head {
            title: rules.title().into(),
            seed: (header.chosen_by == Chooser::Seed).then(|| header.seed.to_string()),
            stop: None,
            steps: None,
            error: None,
            channels: frame.channels.clone(),
            rules,
        };
        Self { head, reel: Reel::new(frame), passed: None }
    }

    fn add(&mut self, moment: &impl Moment) {
        let frame = Frame::new(moment, &mut self.head.rules);
        if self.head.channels.len() < CHANNELS {
            self.head.channels.extend(&frame.channels);
        }
        self.reel.push(frame);
    }

    fn close(&mut self, end: &End) {
        self.head.stop = Some(end.stop);
        self.head.steps = Some(end.steps.to_string());
        self.head.error = end.error.as_ref().map(|error| clipped(error, ERROR_LENGTH));
    }

    /// Begins where a simulation of the system stands.
    pub fn begin(system: &System, sources: &Sources, simulation: &Simulation) -> Self {
        let mut line = Vec::new();
        record::write_header(&mut line, system, sources, simulation, Chooser::Seed)
            .expect("memory takes any write");
        let header: Header<IgnoredAny> =
            serde_json::from_slice(&line).expect("it was just written");
        Self::new(header, &Live { simulation, step: None })
    }

    /// Follows a step, given the simulation as it stands after it.
    pub fn step(&mut self, step: &Step, simulation: &Simulation) {
        let is_wanted = self.reel.wants(step.number);
        self.passed = (!is_wanted).then(|| step.clone());
        if is_wanted {
            self.add(&Live { simulation, step: Some(step) });
        }
    }

    /// Adds the last step, and why the run stopped.
    pub fn end(&mut self, end: &End, simulation: &Simulation) {
        // A step that failed may have been applied in part.
        if let Some(step) = self.passed.take().filter(|_| end.stop != Stop::Error) {
            self.add(&Live { simulation, step: Some(&step) });
        }
        self.close(end);
    }

    /// The page of some steps of a record. It is the page that the run itself would have given.
    ///
    /// A damaged record, or one without any of those steps, gives an error of kind `InvalidData`.
    pub fn from_record(input: impl BufRead, steps: RangeInclusive<u64>) -> io::Result<Self> {
        let mut replay = Replay::open(input)?;
        let mut labels = Labels::new(&replay.header().configuration.membranes);
        let (first, mut step) = (replay.header().steps, None);
        let (mut page, mut number) = (None::<Self>, first);
        loop {
            let is_wanted = page.as_ref().is_none_or(|page| page.reel.wants(number));
            if is_wanted && steps.contains(&number) {
                let configuration = &replay.configuration();
                let moment =
                    Recorded { number, configuration, step: step.as_ref(), labels: &labels };
                match &mut page {
                    Some(page) => page.add(&moment),
                    None => page = Some(Self::new(replay.header().clone(), &moment)),
                }
            }
            let next = if number < *steps.end() { replay.advance()? } else { None };
            let Some(next) = next else { break };
            labels.follow(&next);
            (number, step) = (next.step, Some(next));
        }
        let Some(mut page) = page else {
            let (which, end) =
                if first > *steps.end() { ("begins", first) } else { ("ends", number) };
            let message = format!("the record {which} at step {end}");
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        };
        if page.reel.last().number != number {
            let configuration = &replay.configuration();
            page.add(&Recorded { number, configuration, step: step.as_ref(), labels: &labels });
        }
        if number == *steps.end() && replay.advance()?.is_some() {
            page.head.stop = Some(Stop::Steps);
        }
        replay.end().inspect(|end| page.close(end));
        Ok(page)
    }

    /// Writes the page.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        web::write_page(out, &web::json(&self.head), self.reel.frames())
    }

    /// The page.
    pub fn to_html(&self) -> String {
        let mut html = Vec::new();
        self.write_html(&mut html).expect("memory takes any write");
        String::from_utf8(html).expect("it is put together from strings")
    }

    /// Its last configuration as a figure. That of a tissue has its channels, and what crossed them.
    pub fn to_svg(&self) -> io::Result<String> {
        web::figure(&web::json(&self.head), self.reel.last())
    }
}
