use ipnet::Ipv4Net;

use super::prelude::*;
use crate::preflight::cidr;

pub const RULES: &[Rule] = &[
    Rule {
        id: "range-overlap",
        severity: Error,
        when: "Two ranges of one network overlap",
        why: Late(&late::RANGE_OVERLAP),
        fix: "# Cut every range from one block, so that none can overlap:\n\
              ip_cidr_range = cidrsubnet(\"10.0.0.0/8\", 8, 1)",
        sources: &[SUBNETS, TROUBLE_VPC],
        checks: &[
            Check::Resource(&[SUBNET], |site, subnet| overlap(site, subnet, Claimant::Subnet)),
            Check::Cluster(|cluster| {
                let fix = "# A bare size lets GKE find a free range.\n\
                           ip_allocation_policy.cluster_ipv4_cidr_block = \"/16\"";
                with_fix(overlap(cluster.site, *cluster, Claimant::Cluster), fix)
            }),
        ],
    },
    Rule {
        id: "control-plane-overlap",
        severity: Error,
        when: "The control plane's range overlaps one in its network, or in a peered network",
        why: Late(&late::CONTROL_PLANE_OVERLAP),
        fix: "# Any /28 that is free:\nprivate_cluster_config.master_ipv4_cidr_block = \"172.16.0.32/28\"",
        sources: &[TROUBLE_ISOLATION],
        checks: &[Check::Cluster(|cluster| {
            overlap(cluster.site, *cluster, Claimant::ControlPlane)
        })],
    },
    Rule {
        id: "reserved-range",
        severity: Error,
        when: "A range overlaps addresses that no subnet may have; 172.17.0.0/16, which Docker's \
               bridge uses, is a warning for a cluster",
        why: Own(
            "Those addresses are reserved, so the range is refused or its traffic goes astray",
        ),
        fix: "# Any range outside the reserved one:\nip_cidr_range = \"10.0.0.0/20\"",
        sources: &[SUBNETS],
        checks: &[
            Check::Resource(&[SUBNET], |_, subnet| reserved(subnet, Error, FORBIDDEN)),
            Check::Cluster(|cluster| {
                worst([
                    reserved(*cluster, Error, FORBIDDEN),
                    reserved(*cluster, Warning, &["172.17.0.0/16"]),
                ])
            }),
        ],
    },
    Rule {
        id: "auto-mode-overlap",
        severity: Error,
        when: "A subnet of an auto-mode network overlaps 10.128.0.0/9",
        why: Own("An auto-mode network keeps that block for the subnets that it makes itself"),
        fix: "# In the network; or choose a range outside the block.\nauto_create_subnetworks = false",
        sources: &[SUBNETS],
        checks: &[Check::Resource(&[SUBNET], |site, subnet| {
            // An existing one may be the network's own.
            if subnet.resource.action != Action::Create {
                return PASS;
            }
            let Some(fault) = reserved(subnet, Error, &["10.128.0.0/9"])? else { return PASS };
            let network = site.linked(subnet.resource, NETWORK)?;
            Ok(network.get("auto_create_subnetworks").is_on()?.then_some(fault))
        })],
    },
    Rule {
        id: "range-reused",
        severity: Warning,
        when: "Pods and Services name the same secondary range",
        why: Own("They need a range each, or the creation fails late"),
        fix: "ip_allocation_policy.cluster_secondary_range_name = \"pods\"\n\
              ip_allocation_policy.services_secondary_range_name = \"services\"",
        sources: &[ALIAS_IPS],
        checks: &[Check::Cluster(|cluster| {
            let name = |usage: RangeUse| cluster.get(usage.name_attribute()).text();
            let services = name(RangeUse::Services)?;
            let is_same = !services.is_empty() && services == name(RangeUse::Pods)?;
            fault_if(is_same, format!("Pods and Services both use the range {services:?}"))
        })],
    },
    Rule {
        id: "services-range-shared",
        severity: Error,
        when: "A cluster with VPC-scope Cloud DNS shares its Services range with another such cluster",
        why: Late(&late::SERVICES_RANGE_TAKEN),
        fix: "ip_allocation_policy.services_secondary_range_name = \"services-2\"",
        sources: &[ALIAS_IPS],
        checks: &[Check::Cluster(shared_services)],
    },
];

const FORBIDDEN: &[&str] = &[
    "0.0.0.0/8",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "199.36.153.4/30",
    "199.36.153.8/30",
    "224.0.0.0/4",
    "255.255.255.255/32",
];

/// The ranges that this apply adds or moves.
fn changing(owner: Value) -> impl Iterator<Item = Claim> {
    let is_written = owner.resource.is_written();
    let existing = if owner.resource.is_new() { Vec::new() } else { ranges_of(owner.old()) };
    let existing: Vec<Ipv4Net> = existing.iter().filter_map(|it| it.range().ok()?).collect();
    ranges_of(owner).into_iter().filter(move |claim| {
        let is_old = || claim.range().is_ok_and(|it| it.is_some_and(|it| existing.contains(&it)));
        is_written && claim.cidr.is_changing() && (existing.is_empty() || !is_old())
    })
}

fn overlap(site: &Site, owner: Value, by: Claimant) -> Verdict {
    worst(changing(owner).filter(|claim| claim.by == by).map(|claim| {
        // Where both are new, one finding is enough: the cluster's, or else the later range's.
        let rank = |it: &Claim| (it.by as u8, it.cidr.resource.id, it.index);
        let is_new = |it: &Claim| it.cidr.resource.is_new();
        let is_mine = |other: &Claim| {
            !is_new(other) || rank(other) < rank(&claim) || by == Claimant::ControlPlane
        };
        let Some(other) = site.overlapping(&claim, is_mine)? else { return PASS };
        fault(format!(
            "Its {} {} overlaps the {} {} of {}",
            claim.label,
            claim.cidr.text()?,
            other.label,
            other.cidr.text()?,
            other.cidr.resource.address
        ))
    }))
}

fn reserved(owner: Value, severity: Severity, blocks: &[&'static str]) -> Verdict {
    worst(changing(owner).map(|claim| {
        let Some(range) = claim.range()? else { return PASS };
        let Some(block) = cidr::first_overlap(range, blocks) else { return PASS };
        capped(severity, format!("Its {} {range} overlaps {block}", claim.label))
    }))
}

fn shared_services(cluster: Cluster) -> Verdict {
    let is_vpc_scoped =
        |it: Value| Ok(it.get("dns_config.cluster_dns_scope").text()? == "VPC_SCOPE");
    if !cluster.is_new() || !is_vpc_scoped(*cluster)? {
        return PASS;
    }
    let name = cluster.get(RangeUse::Services.name_attribute()).text()?;
    if name.is_empty() {
        return PASS;
    }
    let users = cluster.site.users_of_services_range(cluster.subnet()?, name).iter();
    worst(users.filter(|other| other.resource.id != cluster.resource.id).map(|other| {
        let severity = if is_vpc_scoped(*other)? { Error } else { Warning };
        let other = &other.resource.address;
        capped(severity, format!("It has VPC-scope DNS, and {other} uses the range {name:?} too"))
    }))
}
