use gkehook::preflight::cidr;
use ipnet::Ipv4Net;
use proptest::prelude::*;

use crate::support::seeded;

/// Within 1,024 addresses, so that they often overlap and can be enumerated.
fn range() -> impl Strategy<Value = Ipv4Net> {
    (0..1024u32, 22..=32u8).prop_map(|(offset, prefix)| {
        Ipv4Net::new((0x0a00_0000 + offset).into(), prefix).unwrap().trunc()
    })
}

fn addresses(range: Ipv4Net) -> std::ops::RangeInclusive<u32> {
    range.network().into()..=range.broadcast().into()
}

#[test]
fn node_blocks_are_those_that_google_documents() {
    for (pods, prefix) in [(8, 28), (9, 27), (32, 26), (33, 25), (110, 24), (256, 23), (512, 22)] {
        assert_eq!(cidr::node_block(pods, true), cidr::size(prefix), "{pods}");
    }
    assert_eq!([29, 20, 32].map(cidr::node_capacity), [4, 4092, 0]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ranges_overlap_when_they_share_an_address(a in range(), b in range()) {
        prop_assert_eq!(cidr::overlap(a, b), addresses(a).any(|it| addresses(b).contains(&it)));
        prop_assert_eq!(cidr::size(a.prefix_len()), addresses(a).count() as u64);
    }

    #[test]
    fn the_sorted_search_agrees_with_trying_every_pair(all in prop::collection::vec(range(), 0..12)) {
        let sorted = cidr::Sorted::new(all.iter().copied().zip(0..).collect());
        for (own, &range) in all.iter().enumerate() {
            let found: Vec<usize> = sorted.overlapping(range).copied().filter(|&it| it != own).collect();
            prop_assert!(found.iter().all(|&other| cidr::overlap(range, all[other])));
            let overlaps = (0..all.len()).any(|other| other != own && cidr::overlap(range, all[other]));
            prop_assert_eq!(!found.is_empty(), overlaps);
        }
    }

    #[test]
    fn a_node_takes_the_least_block_that_holds_twice_its_pods(pods in 1..=512u32) {
        let (block, wanted) = (cidr::node_block(pods, true), 2 * u64::from(pods));
        prop_assert!(block.is_power_of_two() && block >= wanted && block / 2 < wanted);
        prop_assert_eq!(cidr::node_block(pods, false), block / 2);
    }

    #[test]
    fn no_text_gives_a_prefix_over_32(text in "([0-9]{1,3}\\.){0,3}[0-9]{0,3}/[0-9]{0,3}") {
        prop_assert!(cidr::prefix(&text) <= Some(32));
    }
}
