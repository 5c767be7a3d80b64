//! EBS volumes, with the performance settings that each type takes.

use crate::resources::Disk;

const DEFAULT_TYPE: &str = "gp3";
const GP3_BASE_IOPS: i32 = 3000;
const GP3_BASE_THROUGHPUT: i32 = 125;
const PROVISIONED_BASE_IOPS: i32 = 100;

/// Raises IOPS and throughput to the least that the type allows, and drops those it does not take.
pub fn with_defaults(disk: Disk) -> Disk {
    let volume_type = if disk.volume_type.is_empty() { DEFAULT_TYPE } else { &disk.volume_type };
    let at_least = |asked: Option<i32>, least: i32| Some(asked.unwrap_or(least).max(least));
    let (iops, throughput) = match volume_type {
        "gp3" => {
            (at_least(disk.iops, GP3_BASE_IOPS), at_least(disk.throughput, GP3_BASE_THROUGHPUT))
        }
        "io1" | "io2" => (at_least(disk.iops, PROVISIONED_BASE_IOPS), None),
        _ => (None, None),
    };
    Disk { volume_type: volume_type.to_owned(), iops, throughput, ..disk }
}

/// The field that asks for more than EBS gives a volume of this size and type, and the remedy.
pub fn excess(disk: &Disk) -> Option<(&'static str, String)> {
    let iops = i64::from(disk.iops?);
    let (per_gib, included) = match disk.volume_type.as_str() {
        "io1" => (50, 0),
        "gp3" => (500, GP3_BASE_IOPS.into()),
        _ => (500, 0),
    };
    let most_iops = (per_gib * i64::from(disk.size_gib)).max(included);
    if iops > most_iops {
        return Some((
            "iops",
            format!("can be at most {most_iops}. Lower it, or enlarge the volume."),
        ));
    }
    let most_throughput = iops / 4;
    (i64::from(disk.throughput?) > most_throughput).then(|| {
        ("throughput", format!("can be at most {most_throughput}. Lower it, or raise the IOPS."))
    })
}
