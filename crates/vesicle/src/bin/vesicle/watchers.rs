//! What is written while a run goes on: its trace and its record.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use vesicle::report::{Tracer, record};
use vesicle::syntax::Diagnostic;
use vesicle::{Run, Step};

use crate::failure::Failure;
use crate::output::{quoted, unwritable};

/// Slow steps show at once, and quick ones share a write.
const FLUSH_AFTER: Duration = Duration::from_millis(20);

/// A buffered output that is left alone after its first error.
struct Stream {
    name: String,
    out: BufWriter<Box<dyn Write>>,
    flushed: Instant,
    error: Option<io::Error>,
}

impl Stream {
    fn new(name: String, out: Box<dyn Write>) -> Self {
        Self {
            name,
            out: BufWriter::with_capacity(1 << 16, out),
            flushed: Instant::now(),
            error: None,
        }
    }

    fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.error.is_none() {
            self.error = write(&mut self.out).err();
        }
        if self.flushed.elapsed() > FLUSH_AFTER {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.error.is_none() {
            self.error = self.out.flush().err();
        }
        self.flushed = Instant::now();
    }

    /// An error other than a reader that has left.
    fn fault(&self) -> Option<&io::Error> {
        self.error.as_ref().filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
    }
}

#[derive(Default)]
pub struct Watchers {
    trace: Option<(Stream, Option<Tracer>)>,
    record: Option<Stream>,
}

impl Watchers {
    pub fn trace_to(&mut self, out: Box<dyn Write>, run: &Run) {
        let mut stream = Stream::new("the trace".into(), out);
        let mut tracer = None;
        stream.write(|out| {
            tracer = Some(Tracer::start(out, run.compiled().system(), run.simulation())?);
            out.flush()
        });
        self.trace = Some((stream, tracer));
    }

    /// Fails now, before the run, if the file cannot be written.
    pub fn record_to(&mut self, path: &Path, run: &Run) -> Result<(), Failure> {
        let failed = |cause| unwritable(quoted(path), &cause);
        let mut file = File::create(path).map_err(failed)?;
        let compiled = run.compiled();
        let (system, sources) = (compiled.system(), compiled.sources());
        record::write_header(&mut file, system, sources, run.simulation(), record::Chooser::Seed)
            .map_err(failed)?;
        self.record = Some(Stream::new(quoted(path), Box::new(file)));
        Ok(())
    }

    fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.trace.iter().map(|(stream, _)| stream).chain(&self.record)
    }

    pub fn is_empty(&self) -> bool {
        self.streams().next().is_none()
    }

    /// The first write that has failed.
    pub fn fault(&self) -> Option<Diagnostic> {
        self.streams().find_map(|stream| Some(unwritable(&stream.name, stream.fault()?)))
    }

    /// Whether going on would be in vain: an output has failed, or every reader has left.
    pub fn are_lost(&self) -> bool {
        self.streams().any(|stream| stream.fault().is_some())
            || self.streams().all(|stream| stream.error.is_some())
    }

    pub fn step(&mut self, step: &Step, run: &Run) {
        if let Some((stream, Some(tracer))) = &mut self.trace {
            stream.write(|out| tracer.step(out, step, run.simulation()));
        }
        if let Some(stream) = &mut self.record {
            stream.write(|out| record::write_step(out, run.compiled().program(), step));
        }
    }

    pub fn finish(mut self, end: &record::End) -> Result<(), Failure> {
        if let Some((stream, _)) = &mut self.trace {
            stream.flush();
        }
        if let Some(stream) = &mut self.record {
            stream.write(|out| record::write_end(out, end));
            stream.flush();
        }
        self.fault().map_or(Ok(()), |fault| Err(Failure::midway(fault)))
    }
}
