use super::*;

fn parsed(name: &str) -> Symbol {
    Symbol::parse(name).unwrap_or_else(|| panic!("{name} does not parse"))
}

#[test]
fn printing_restores_the_name() {
    for name in [
        "_Z22get_sub_group_local_id",
        "_Z22get_sub_group_local_idv.1",
        "_Z10atomic_addPU8CLglobalVff",
        "_Z1f14ocl_image2d_roS_11ocl_samplerS0_9ocl_eventPU3AS4S1_9ocl_queueS4_12ocl_clkeventS5_",
        "_Z1fPU3AS1VU7_AtomiciS1_PU3AS3VS_PiPU3AS4i12memory_orderS8_12memory_scope",
        "_Z1fPU3AS4rPU3AS1VKiPA4_U3AS2cDhDv4_DhS6_DB5_S7_DU7_DF16bDF16bDF16_DF16_",
        "_Z1fU13block_pointerFvPU3AS3vzES2_",
        "_Z17__spirv_IAddCarryIiiE4anonIT_T0_ES1_S2_",
        "_Z30__spirv_GroupNonUniformShuffleIN4sycl3_V16detail9half_impl4halfEET_N5__spv5Scope4FlagES5_j",
        "_Z24__spirv_FixedSinCosINTELILi31ELi20EEU7_ExtIntIXmlLi2ET0_EEiU7_ExtIntIXT_EEibiiii",
        "_ZNSt6vectorIiSaIiEEC1Ev",
        "_ZNKSt6vectorIiSaIiEE1mERS1_",
        "_ZNSt6vectorIiSaIiEEpLEi",
        "_ZSt1gINSt1x1yEEvT_St3fooS3_",
        "_ZN1a1B1fES0_NS0_1CEPS1_",
        "_ZN1a1hI1QEET_S2_NS_1VIS2_Li2ELb1EEENS3_IS2_Lin2ELb0EEENS3_IS2_Li1ELb1EE1IEPNS2_4typeE",
        "_ZN1a1kILNS_1EE1EJif1QEEEvS1_DpT0_",
        "_Z1wILi3ELi4EEDBmlLi2ET0__DBT__S1_DUT0__RAT__i",
        "_Z1pPFvizEM1QiOS1_DnnCfRA3_c",
    ] {
        assert_eq!(parsed(name).to_string(), name);
    }
}

#[test]
fn substitutions_are_expanded() {
    let int4 = Type::Vector(4, Box::new(Primitive::Int.into()));
    let local = Qualifiers { space: Some(Space::Numbered(3)), constant: true, ..Qualifiers::default() };
    let expected = Symbol::function("f", vec![int4.clone(), int4.qualified(local).pointer()]);
    assert_eq!(parsed("_Z1fDv4_iPU3AS3KS_"), expected);
    assert_eq!(parsed("_Z1fDv4_iPKU3AS3S_"), expected, "the order of SPIR 1.2");
}

#[test]
fn substitutions_that_cpp_would_not_write_are_read_as_opencl() {
    // clang's name for `f(int *, float **, int **)` in OpenCL C 1.2. As C++, its last type would repeat the second.
    let name = "_Z1fPiPPfPS0_";
    assert_eq!(parsed(name).parameters.iter().map(Type::to_string).collect::<Vec<_>>(), ["Pi", "PPf", "PPi"]);
    assert_eq!(parsed(name).to_string(), name);
}

#[test]
fn substitutions_follow_a_changed_tree() {
    let mut symbol = parsed("_Z3mixDv4_xDv4_lS_S0_");
    symbol.rewrite(&mut |ty| {
        if *ty == Primitive::LongLong.into() {
            *ty = Primitive::Long.into();
        }
    });
    assert_eq!(symbol.to_string(), "_Z3mixDv4_lS_S_S_");
}

#[test]
fn substitutions_count_in_base_36() {
    let vectors: Vec<_> = (1..=40).map(|lanes| Type::Vector(lanes, Box::new(Primitive::Int.into()))).collect();
    let again = [11, 36, 37].map(|index| vectors[index].clone());
    let symbol = Symbol::function("f", [&vectors[..], &again].concat());
    assert!(symbol.to_string().ends_with("Dv40_iSA_SZ_S10_"), "{symbol}");
    assert_eq!(parsed(&symbol.to_string()), symbol);
}

#[test]
fn template_parameters_resolve() {
    let types = parsed("_Z1fIjDv2_fEvPT_T0_").resolved_parameters();
    assert_eq!(types.iter().map(Type::to_string).collect::<Vec<_>>(), ["Pj", "Dv2_f"]);
    assert!(types[0].is_unsigned() && !types[1].is_unsigned());
}

#[test]
fn malformed_names_are_refused() {
    for name in ["sin", "_Z", "_Z9sin", "_Z1fS_", "_Z1fP", "_Z1fDv4i", "_Z1fIi", "_Z1é", "_Z99999999999999999999f"] {
        assert_eq!(Symbol::parse(name), None, "{name}");
    }
}

#[test]
fn huge_trees_are_refused() {
    assert_eq!(Symbol::parse(&format!("_Z1f{}i", "P".repeat(100_000))), None);
    let mut doubling = String::from("_Z1fPiFS_S_E");
    for level in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars() {
        doubling += &format!("FS{level}_S{level}_E");
    }
    assert_eq!(Symbol::parse(&doubling), None);
}

#[test]
fn the_identifier_needs_no_valid_parameters() {
    assert_eq!(split("_Z3sinf"), Some(("sin", "f")));
    assert_eq!(identifier("_Z3sin?"), "sin");
    assert_eq!(identifier("_Z9sin"), "_Z9sin");
}
