//! What rules remember of a session: hashes, never commands, prompts or paths.

/// One remembered thing: which condition watches for it, whose or which file's it is, and which call it was.
type Trace = [u64; 3];

const TRACE_BYTES: usize = size_of::<Trace>();

/// A sorted set of traces. Each watch keeps only as many as it needs to count, so it does not grow with the session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory(Vec<Trace>);

impl Memory {
    fn range(&self, watch: u64, scope: Option<u64>) -> std::ops::Range<usize> {
        let (first, last) = (
            [watch, scope.unwrap_or(0), 0],
            [watch, scope.unwrap_or(u64::MAX), u64::MAX],
        );
        self.0.partition_point(|trace| *trace < first)
            ..self.0.partition_point(|trace| *trace <= last)
    }

    /// The scope and item of each trace of a watch.
    pub fn traces(
        &self,
        watch: u64,
    ) -> impl DoubleEndedIterator<Item = (u64, u64)> + ExactSizeIterator {
        self.0[self.range(watch, None)]
            .iter()
            .map(|[_, scope, item]| (*scope, *item))
    }

    pub fn count(&self, watch: u64, scope: u64) -> usize {
        self.range(watch, Some(scope)).len()
    }

    pub fn has(&self, watch: u64, scope: u64, item: u64) -> bool {
        self.0.binary_search(&[watch, scope, item]).is_ok()
    }

    /// Adds an item, unless it is there or there are `most` already.
    pub fn add(&mut self, watch: u64, scope: u64, item: u64, most: usize) {
        if let Err(at) = self.0.binary_search(&[watch, scope, item])
            && self.count(watch, scope) < most
        {
            self.0.insert(at, [watch, scope, item]);
        }
    }

    /// Forgets one scope of a watch, or all of it.
    pub fn clear(&mut self, watch: u64, scope: Option<u64>) {
        self.0.drain(self.range(watch, scope));
    }

    /// Takes over what another memory has for a watch.
    pub fn copy(&mut self, watch: u64, from: &Self) {
        self.0.splice(
            self.range(watch, None),
            from.0[from.range(watch, None)].iter().copied(),
        );
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0
            .iter()
            .map(|trace| trace.map(u64::to_le_bytes))
            .collect::<Vec<_>>()
            .into_flattened()
            .into_flattened()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let traces = bytes
            .as_chunks::<TRACE_BYTES>()
            .0
            .iter()
            .map(|trace| trace.as_chunks::<8>().0);
        Self(
            traces
                .map(|words| std::array::from_fn(|at| u64::from_le_bytes(words[at])))
                .collect(),
        )
    }
}
