//! Dense tables that typed 32-bit handles index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

pub trait Handle: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a handle type.
#[macro_export]
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $crate::handle::Handle for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// The handles from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<H> {
    pub start: H,
    pub end: H,
}

impl<H: Handle> Span<H> {
    #[inline]
    pub fn new(indices: Range<usize>) -> Self {
        Self { start: H::from_index(indices.start), end: H::from_index(indices.end) }
    }

    #[inline]
    pub fn indices(self) -> Range<usize> {
        self.start.index()..self.end.index()
    }

    #[inline]
    pub fn contains(self, handle: H) -> bool {
        self.indices().contains(&handle.index())
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = H> + ExactSizeIterator + Clone + use<H> {
        self.indices().map(H::from_index)
    }

    /// Gives the last handle. The span must not be empty.
    #[inline]
    pub fn last(self) -> H {
        H::from_index(self.end.index() - 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table<H, T>(Vec<T>, PhantomData<H>);

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<H, T> From<Vec<T>> for Table<H, T> {
    fn from(items: Vec<T>) -> Self {
        Self(items, PhantomData)
    }
}

impl<H, T> FromIterator<T> for Table<H, T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect(), PhantomData)
    }
}

impl<H: Handle, T> Table<H, T> {
    pub fn with_capacity(items: usize) -> Self {
        Self(Vec::with_capacity(items), PhantomData)
    }

    pub fn filled(item: T, length: usize) -> Self
    where
        T: Clone,
    {
        Self(vec![item; length], PhantomData)
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> H {
        self.0.push(item);
        H::from_index(self.0.len() - 1)
    }

    /// Makes room first, so that a large item is built in its place and not copied there.
    #[inline(always)]
    pub fn push_with(&mut self, make: impl FnOnce() -> T) -> H {
        while self.0.len() == self.0.capacity() {
            std::hint::cold_path();
            self.0.reserve(1);
        }
        self.push(make())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn items(&self) -> &[T] {
        &self.0
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    #[inline]
    pub fn get(&self, handle: H) -> Option<&T> {
        self.0.get(handle.index())
    }

    /// Grows the table as far as the handle if it must.
    #[inline]
    pub fn grown(&mut self, handle: H) -> &mut T
    where
        T: Default,
    {
        if handle.index() >= self.0.len() {
            self.0.resize_with(handle.index() + 1, T::default);
        }
        &mut self[handle]
    }

    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    /// Gives the items as a vector, for changes that move them to other handles.
    pub fn as_vec(&mut self) -> &mut Vec<T> {
        &mut self.0
    }

    /// Gives the handle that the next item will get.
    #[inline]
    pub fn next_handle(&self) -> H {
        H::from_index(self.0.len())
    }

    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = (H, &mut T)> {
        self.0.iter_mut().enumerate().map(|(index, item)| (H::from_index(index), item))
    }

    pub fn handles(&self) -> impl DoubleEndedIterator<Item = H> + ExactSizeIterator + Clone + use<H, T> {
        (0..self.0.len()).map(H::from_index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (H, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, item)| (H::from_index(index), item))
    }
}

/// Gives what a handle leads to, or panics. Only a debug build names the caller then: the names of thousands of callers
/// would be addresses, which the loader must rewrite at every start.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn found<T>(item: Option<T>) -> T {
    if let Some(item) = item { item } else { panic!("a handle leads to nothing") }
}

impl<H: Handle, T> Index<H> for Table<H, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, handle: H) -> &T {
        found(self.0.get(handle.index()))
    }
}

impl<H: Handle, T> IndexMut<H> for Table<H, T> {
    #[inline(always)]
    fn index_mut(&mut self, handle: H) -> &mut T {
        found(self.0.get_mut(handle.index()))
    }
}

/// A list of values for each handle, all in one allocation.
#[derive(Clone, Debug)]
pub struct Lists<H, T> {
    /// Where each list starts in `items`, and then where they all end.
    starts: Vec<u32>,
    items: Vec<T>,
    owners: PhantomData<H>,
}

impl<H, T> Default for Lists<H, T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new(), owners: PhantomData }
    }
}

impl<H: Handle, T: Copy> Lists<H, T> {
    /// Sorts pairs of an owner and an item into `count` lists. Each list keeps the order of the pairs.
    pub fn new(count: usize, pairs: impl Iterator<Item = (H, T)> + Clone) -> Self {
        let mut starts = vec![0u32; count + 2];
        let mut filler = None;
        for (owner, item) in pairs.clone() {
            starts[owner.index() + 2] += 1;
            filler = Some(item);
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut items = filler.map_or(Vec::new(), |item| vec![item; starts[count + 1] as usize]);
        for (owner, item) in pairs {
            let next = &mut starts[owner.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items, owners: PhantomData }
    }

    pub fn owners(&self) -> impl DoubleEndedIterator<Item = H> + ExactSizeIterator + Clone + use<H, T> {
        (0..self.starts.len() - 1).map(H::from_index)
    }
}

impl<H: Handle, T> Index<H> for Lists<H, T> {
    type Output = [T];

    #[inline]
    fn index(&self, owner: H) -> &[T] {
        let [start, end] = [0, 1].map(|step| *found(self.starts.get(owner.index() + step)) as usize);
        found(self.items.get(start..end))
    }
}
