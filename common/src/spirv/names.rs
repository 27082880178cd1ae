//! Opcodes and enumerants as open newtypes: any number is a value, and the known ones have names.
#![allow(non_upper_case_globals)]

use std::fmt;

use super::grammar::{Enumerant, OPENCL_STD};

/// The opcode of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(pub u16);

/// The number of an instruction in the OpenCL.std set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClOp(pub u32);

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.info() {
            Some(info) => write!(f, "Op{}", info.name()),
            None => write!(f, "opcode {}", self.0),
        }
    }
}

impl fmt::Debug for ClOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match OPENCL_STD.get(self.0) {
            Some(info) => f.write_str(info.name()),
            None => write!(f, "OpenCL.std instruction {}", self.0),
        }
    }
}

macro_rules! value_enum {
    ($name:ident) => {
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub const KIND: OperandKind = OperandKind::$name;

            pub fn info(self) -> Option<&'static Enumerant> {
                Self::KIND.enumerant(self.0)
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::KIND.enumerant_named(name).map(|enumerant| Self(enumerant.value))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&Self::KIND.describe(self.0))
            }
        }
    };
}

macro_rules! bit_enum {
    ($name:ident) => {
        value_enum!($name);

        bitflags::bitflags! {
            impl $name: u32 {
                const _ = !0;
            }
        }
    };
}

include!("generated/names.rs");
