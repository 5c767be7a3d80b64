//! Settings in the one form that AWS accepts and echoes, so that equal meanings compare equal.

use super::{AutoScalingGroup, BlockDevice, Disk, LaunchTemplate, MixedInstances};

/// EC2 clears the host bits and compresses IPv6 addresses.
pub fn canonical_cidr(cidr: &str) -> String {
    cidr.parse::<ipnet::IpNet>().map_or_else(|_| cidr.to_owned(), |net| net.trunc().to_string())
}

/// EC2 pads a price to six decimals.
fn canonical_price(price: &str) -> String {
    price.parse::<f64>().map_or_else(|_| price.to_owned(), |price| price.to_string())
}

impl Disk {
    /// Without the settings that its type does not have.
    pub fn effective(&self) -> Self {
        let has_iops = matches!(self.volume_type.as_str(), "gp3" | "io1" | "io2");
        Self {
            iops: self.iops.filter(|_| has_iops),
            throughput: self.throughput.filter(|_| self.volume_type == "gp3"),
            kms_key: self.kms_key.clone().filter(|key| self.encrypted && !key.is_empty()),
            ..self.clone()
        }
    }
}

impl LaunchTemplate {
    pub fn effective(&self) -> Self {
        let mut template = self.clone();
        template.ebs_optimized.take_if(|optimized| !*optimized);
        template.tenancy.take_if(|tenancy| tenancy == "default");
        for device in template.block_devices.values_mut() {
            if let BlockDevice::Ebs { disk, .. } = device {
                *disk = disk.effective();
            }
        }
        if let Some(spot) = &mut template.spot {
            spot.max_price = canonical_price(&spot.max_price);
            spot.interruption_behavior.take_if(|behavior| behavior == "terminate");
        }
        template
    }
}

impl AutoScalingGroup {
    /// With Auto Scaling's defaults written out: an update keeps any setting that it is not given.
    pub fn effective_mix(&self) -> Option<MixedInstances> {
        const LOWEST_PRICE: &str = "lowest-price";
        let mut mix = self.mixed_instances.clone()?;
        let on_demand = if mix.requirements.is_some() { LOWEST_PRICE } else { "prioritized" };
        mix.on_demand_allocation_strategy.get_or_insert_with(|| on_demand.to_owned());
        mix.on_demand_base.get_or_insert(0);
        mix.on_demand_percentage_above_base.get_or_insert(100);
        let spot = mix.spot_allocation_strategy.get_or_insert_with(|| LOWEST_PRICE.to_owned());
        mix.spot_instance_pools =
            (spot == LOWEST_PRICE).then(|| mix.spot_instance_pools.unwrap_or(2));
        let price = mix.spot_max_price.filter(|price| !price.is_empty());
        mix.spot_max_price = price.as_deref().map(canonical_price);
        Some(mix)
    }
}
