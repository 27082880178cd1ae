//! Dense tables that typed 32-bit handles index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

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

#[derive(Clone, Debug)]
pub struct Table<H, T>(Vec<T>, PhantomData<H>);

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<H: Handle, T> Table<H, T> {
    pub fn filled(item: T, length: usize) -> Self
    where
        T: Clone,
    {
        Self(vec![item; length], PhantomData)
    }

    #[inline]
    pub fn push(&mut self, item: T) -> H {
        self.0.push(item);
        H::from_index(self.0.len() - 1)
    }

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

    pub fn handles(&self) -> impl DoubleEndedIterator<Item = H> + use<H, T> {
        (0..self.0.len()).map(H::from_index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (H, &T)> {
        self.0.iter().enumerate().map(|(index, item)| (H::from_index(index), item))
    }
}

impl<H: Handle, T> Index<H> for Table<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        &self.0[handle.index()]
    }
}

impl<H: Handle, T> IndexMut<H> for Table<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.0[handle.index()]
    }
}
