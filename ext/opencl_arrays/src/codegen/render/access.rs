//! Positions, loads and stores.
//!
//! They use the coordinates `i0`, `i1` and so on. That of the lane axis is the first lane's; `lanes` has those of all,
//! none past the end. `inside` marks the lanes that are not, and where lanes are neighbours, `count` counts them.

use super::Renderer;
use crate::codegen::kernel::{Access, Stride, ValueId};
use crate::types::Type;

/// Where the lanes of an access lie.
enum Positions {
    /// All at this one.
    Same(String),
    /// At this one and those after it.
    Neighbours(String),
    /// At those of this vector.
    Scattered(String),
}

impl Renderer<'_> {
    /// A layout's position, with `lane_coordinate` for the lane axis.
    fn position(&self, layout: usize, lane_coordinate: &str) -> String {
        let kernel = self.kernel;
        let mut terms = vec![format!("offset{layout}")];
        let other_axes = (0..kernel.axes.len()).filter(|axis| *axis != kernel.lane_axis);
        let coordinates = other_axes.map(|axis| (axis, format!("i{axis}")));
        for (axis, coordinate) in coordinates.chain([(kernel.lane_axis, lane_coordinate.into())]) {
            match kernel.stride(layout, axis) {
                Stride::Zero => {}
                Stride::One => terms.push(coordinate),
                Stride::Parameter => terms.push(format!(
                    "{coordinate} * stride{}_{axis}",
                    kernel.layouts[layout]
                )),
            }
        }
        terms.join(" + ")
    }

    /// A layout's positions as a vector of the index type.
    pub(super) fn position_vector(&self, layout: usize) -> String {
        let position = self.position(layout, "lanes");
        match self.kernel.stride(layout, self.kernel.lane_axis) {
            Stride::Zero => format!("({})({position})", self.vector(self.kernel.index_type)),
            _ => position,
        }
    }

    fn positions(&self, access: &Access, can_use_neighbours: bool) -> Positions {
        let kernel = self.kernel;
        let has_one_shift = access
            .shift
            .is_none_or(|shift| !self.variations[shift].across_lanes);
        let mut first = self.position(access.layout, &format!("i{}", kernel.lane_axis));
        let mut all = self.position_vector(access.layout);
        if let Some(shift) = access.shift {
            first += &format!(" + v{shift}.s0");
            all += &format!(" + {}", self.converted(shift, kernel.index_type));
        }
        match kernel.stride(access.layout, kernel.lane_axis) {
            Stride::Zero if has_one_shift => Positions::Same(first),
            Stride::One if has_one_shift && can_use_neighbours => Positions::Neighbours(first),
            _ => Positions::Scattered(all),
        }
    }

    pub(super) fn load(&mut self, access: &Access, ty: Type) -> String {
        let kernel = self.kernel;
        let buffer = self.buffer_name(access.buffer);
        let last = format!("last{}", access.buffer);
        let vector = self.vector(ty);
        match self.positions(access, self.loads_whole_vectors()) {
            Positions::Same(at) if access.is_checked => {
                format!(
                    "({vector})({buffer}[clamp({at}, ({})0, {last})])",
                    self.index()
                )
            }
            Positions::Same(at) => format!("({vector})({buffer}[{at}])"),
            Positions::Neighbours(at) if access.is_checked => {
                format!(
                    "{}({buffer}, {at}, {last})",
                    self.functions.checked_load(ty, kernel.lanes)
                )
            }
            Positions::Neighbours(at) => format!(
                "{}({buffer} + ({at}))",
                self.functions.load(ty, kernel.lanes)
            ),
            Positions::Scattered(mut at) => {
                if access.is_checked {
                    let indexes = self.vector(kernel.index_type);
                    at = format!("clamp({at}, ({indexes})(0), ({indexes})({last}))");
                }
                format!(
                    "{}({buffer}, {at})",
                    self.functions.gather(ty, kernel.index_type, kernel.lanes)
                )
            }
        }
    }

    pub(super) fn write_store(&mut self, access: &Access, value: ValueId) {
        let kernel = self.kernel;
        let buffer = self.buffer_name(access.buffer);
        let ty = kernel.buffers[access.buffer].ty;
        let last = format!("last{}", access.buffer);
        let statement =
            match self.positions(access, self.lanes_are_neighbours() && !access.is_checked) {
                Positions::Same(at) if access.is_checked => {
                    format!("if ({at} >= 0 && {at} <= {last}) {buffer}[{at}] = v{value}.s0;")
                }
                Positions::Same(at) => format!("{buffer}[{at}] = v{value}.s0;"),
                Positions::Neighbours(at) => {
                    let store = self
                        .functions
                        .store(ty, kernel.lanes, self.loads_whole_vectors());
                    format!("{store}({buffer} + ({at}), v{value}, count);")
                }
                Positions::Scattered(at) => {
                    let scatter = self.functions.scatter(ty, kernel.index_type, kernel.lanes);
                    let mask = match access.is_checked {
                        true => format!("inside & ({at} >= 0) & ({at} <= {last})"),
                        false => "inside".into(),
                    };
                    format!("{scatter}({buffer}, {at}, v{value}, {mask});")
                }
            };
        self.out.line(statement);
    }
}
