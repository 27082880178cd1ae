use super::super::image_operands::{GRAD, LOD, SAMPLE};
use super::super::row::Extent;
use super::super::{Images, Opaque};
use super::words::*;

const TEXELS: Generic = NUMBER.widths(&[16, 32]);
const LEVEL: Ty = Ty::Fixed(Primitive::Float, 1);
const AT_FLOAT: Source = Argument(2, Ty::Coordinate(Class::Float));
const AT_SAMPLED: Source = Argument(2, Ty::Coordinate(Class::Number));
const AT: Source = Argument(1, Ty::Coordinate(Class::Integer));

const fn image(images: Images) -> Source {
    Argument(0, Ty::Image(images))
}

const fn sample(operands: &'static [Source]) -> Row {
    core("read_image{texel}", Op::ImageSampleExplicitLod, TEXELS, Ty::Sample, operands)
}

const fn read(operands: &'static [Source]) -> Row {
    core("read_image{texel}", Op::ImageRead, TEXELS, Ty::Texel, operands)
}

const fn write(operands: &'static [Source]) -> Row {
    core("write_image{texel}", Op::ImageWrite, TEXELS, VOID, operands)
}

const fn levelled(name: &'static str, extent: Extent) -> Row {
    const OPERANDS: &[Source] = &[image(Images::Levelled), Constant(INT, 0)];
    core(name, Op::ImageQuerySizeLod, ANY, Ty::Extents, OPERANDS).form(Form::Extent(extent))
}

const fn unlevelled(name: &'static str, extent: Extent) -> Row {
    const OPERANDS: &[Source] = &[image(Images::Unlevelled)];
    core(name, Op::ImageQuerySize, ANY, Ty::Extents, OPERANDS).form(Form::Extent(extent))
}

/// SPIR-V counts channel orders and data types from 0, OpenCL from these.
const CLK_R: u32 = 0x10B0;
const CLK_SNORM_INT8: u32 = 0x10D0;

pub const ROWS: &[Row] = &[
    sample(&[Sampled, AT_SAMPLED, ImageOperands(LOD), Constant(LEVEL, 0)]),
    sample(&[Sampled, AT_FLOAT, ImageOperands(LOD), Argument(3, LEVEL)]),
    sample(&[Sampled, AT_FLOAT, ImageOperands(GRAD), Argument(3, Ty::Gradient), Argument(4, Ty::Gradient)]),
    read(&[image(Images::SingleSampled), AT, ImageOperands(0)]),
    read(&[image(Images::Multisampled), AT, ImageOperands(SAMPLE), Argument(2, INT)]),
    write(&[image(Images::SingleSampled), AT, Argument(2, Ty::Texel), ImageOperands(0)]),
    write(&[image(Images::Levelled), AT, Argument(3, Ty::Texel), ImageOperands(LOD), Argument(2, INT)]),
    levelled("get_image_width", Extent::Axis(0)),
    unlevelled("get_image_width", Extent::Axis(0)),
    // Khronos's translator asks multisampled images for a level too.
    levelled("get_image_width", Extent::Axis(0))
        .taking(&[image(Images::Unlevelled), Constant(INT, 0)])
        .usage(Usage::ReaderOnly),
    levelled("get_image_height", Extent::Axis(1)),
    unlevelled("get_image_height", Extent::Axis(1)),
    levelled("get_image_depth", Extent::Axis(2)),
    levelled("get_image_dim", Extent::Dimensions),
    unlevelled("get_image_dim", Extent::Dimensions),
    levelled("get_image_array_size", Extent::Layers),
    unlevelled("get_image_array_size", Extent::Layers),
    core("get_image_channel_order", Op::ImageQueryOrder, ANY, INT, &[image(Images::All)]).form(Form::Offset(CLK_R)),
    core("get_image_channel_data_type", Op::ImageQueryFormat, ANY, INT, &[image(Images::All)])
        .form(Form::Offset(CLK_SNORM_INT8)),
    core("get_image_num_mip_levels", Op::ImageQueryLevels, ANY, INT, &[image(Images::Levelled)]),
    core("get_image_num_samples", Op::ImageQuerySamples, ANY, INT, &[image(Images::Multisampled)]),
    core("__translate_sampler_initializer", Op::ConstantSampler, ANY, Ty::Opaque(Opaque::Sampler), &[Argument(0, INT)])
        .form(Form::Sampler),
];
