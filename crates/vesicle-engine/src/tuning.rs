//! The sizes at which the engine changes its method. Only `throng` changes a run.

/// Part of the documented distribution of `choice random`.
const THRONG: usize = 64;

/// Thresholds for the fast paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// The shortest loop that is run by a kernel over a dense block.
    pub(crate) lane: u64,
    /// The least work, in nanoseconds roughly, that is split across threads.
    pub(crate) parallel: u64,
    /// The number of membranes from which their contents are kept packed.
    pub(crate) crowd: usize,
    /// The fewest membranes of one label that are stepped as cohorts, or matched by a roster. With
    /// one, cohorts are formed at once and kept whether they pay or not.
    pub(crate) cohort: usize,
    /// The fewest islands of a circuit that are stepped as a bank. Above one.
    pub(crate) bank: usize,
    /// Whether a circuit is built at once, and not only when it has been earned.
    pub(crate) eager_circuit: bool,
    /// The length of a page in a sorted list of membranes, objects or values.
    pub(crate) page: usize,
    /// The number of scattered objects above which a region keeps them in pages.
    pub(crate) long_row: usize,
    /// The least work of listing a contest, in instances tried, for which an agenda may be kept. With zero
    /// every contest has one, whether that pays or not.
    pub(crate) agenda: usize,
    /// The number of cells at both ends of a rule above which its pairs are not listed, and
    /// of bids for a scarce resource above which it is raffled.
    pub(crate) throng: usize,
}

impl Tuning {
    /// Every split across threads, and every fast path but agendas, however small the system. For
    /// tests.
    pub const EAGER: Tuning = Tuning {
        lane: 1,
        parallel: 1,
        crowd: 0,
        cohort: 1,
        bank: 2,
        eager_circuit: true,
        page: 1,
        long_row: 0,
        agenda: usize::MAX,
        throng: THRONG,
    };

    /// As [`Self::EAGER`], and a few cells already find partners as a throng does. That gives the
    /// same steps other chances. For tests.
    pub const THRONGED: Tuning = Tuning { throng: 1, ..Tuning::EAGER };

    /// As [`Self::EAGER`], but with cohorts where a circuit could serve too.
    pub const COHORTS: Tuning = Tuning { eager_circuit: false, ..Tuning::EAGER };

    /// The same, but every contest is chosen from an agenda if it can be. For tests.
    pub const fn with_agendas(self) -> Tuning {
        Tuning { agenda: 0, ..self }
    }

    /// Into how many pieces to split so much work.
    #[inline]
    pub(crate) fn pieces(&self, work: u64) -> usize {
        if work < self.parallel {
            return 1;
        }
        // Several for each thread even out pieces of unequal cost.
        let threads = rayon::current_num_threads();
        let most = if threads == 1 { 1 } else { 8 * threads };
        (work.saturating_mul(2) / self.parallel).min(most as u64) as usize
    }
}

impl Default for Tuning {
    fn default() -> Self {
        // Waking the pool costs about 12 µs, which two threads win back from about 50 µs of work.
        Tuning {
            lane: 32,
            parallel: 50_000,
            crowd: 20_000,
            cohort: 128,
            bank: 8,
            eager_circuit: false,
            page: 512,
            long_row: 1 << 13,
            agenda: 256,
            throng: THRONG,
        }
    }
}
