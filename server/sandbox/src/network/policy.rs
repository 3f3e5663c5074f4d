//! Decides whether a connection may be made.

use std::net::{IpAddr, Ipv4Addr};

use serde::{Deserialize, Serialize};

use super::reach::Reach;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Network {
    /// What the user, their tools or their agent name. It may lie anywhere.
    pub allowed: Vec<Reach>,
    /// What the project names. It cannot be on the user's own machine.
    pub of_project: Vec<Reach>,
    /// Commands that print the addresses of registries. They are run only if a host is in doubt.
    pub registry_questions: Vec<Vec<String>>,
}

/// How far from the user an address lies, from the nearest to the farthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    /// Also what only this machine can ask, such as a cloud's service for credentials.
    Machine,
    LocalNetwork,
    Public,
}

impl Distance {
    pub fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(address) => Self::of_version_4(address),
            IpAddr::V6(address) => match address.segments() {
                // These two stand for the IPv4 address at their end.
                [0, 0, 0, 0, 0, 0, ..] | [0x64, 0xff9b, ..] => {
                    let [.., a, b, c, d] = address.octets();
                    Self::of_version_4(Ipv4Addr::new(a, b, c, d))
                }
                [0xfd00, 0xec2, ..] => Self::Machine,
                _ if address.is_unicast_link_local() || address.is_multicast() => Self::Machine,
                [0x2000..0x4000, ..] => Self::Public,
                _ => Self::LocalNetwork,
            },
        }
    }

    fn of_version_4(address: Ipv4Addr) -> Self {
        match address.octets() {
            [0 | 127 | 224.., ..] | [169, 254, ..] => Self::Machine,
            [10, ..] | [172, 16..32, ..] | [192, 168, ..] | [100, 64..128, ..] => {
                Self::LocalNetwork
            }
            _ => Self::Public,
        }
    }
}

impl Network {
    /// The nearest that the host may turn out to lie. None if it may not be reached at all.
    pub fn nearest_for(&self, wanted: &Reach) -> Option<Distance> {
        let of_user = self.allowed.iter().filter(|entry| entry.covers(wanted));
        let of_user = of_user.map(|entry| match entry {
            Reach::Web => Distance::Public,
            _ if entry == wanted => Distance::Machine,
            _ => Distance::LocalNetwork,
        });
        let is_host = matches!(wanted, Reach::Host { .. });
        let is_projects = is_host && self.of_project.contains(wanted);
        of_user
            .chain(is_projects.then_some(Distance::LocalNetwork))
            .min()
    }

    /// What programs connect to without asking a proxy, as a database's client does.
    pub(crate) fn direct(&self) -> impl Iterator<Item = (&str, u16)> {
        self.allowed.iter().filter_map(|entry| match entry {
            Reach::Port(port) => Some(("localhost", *port)),
            Reach::Host { name, port } if !name.starts_with('*') => Some((name.as_str(), (*port)?)),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Distance::*, *};

    #[test]
    fn only_what_anybody_can_reach_is_public() {
        for (distance, addresses) in [
            (
                Machine,
                "127.0.0.2 0.0.0.0 169.254.169.254 :: ::1 ::ffff:127.0.0.1 fe80::1 64:ff9b::7f00:1 fd00:ec2::254 255.255.255.255",
            ),
            (
                LocalNetwork,
                "10.1.2.3 172.31.0.1 192.168.1.1 100.100.1.1 fd12::1 ::ffff:10.0.0.1",
            ),
            (
                Public,
                "192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1 64:ff9b::c000:201",
            ),
        ] {
            for address in addresses.split(' ') {
                assert_eq!(
                    Distance::of(address.parse().unwrap()),
                    distance,
                    "{address}"
                );
            }
        }
    }

    #[test]
    fn who_names_a_host_decides_how_near_it_may_lie() {
        let entries = |text: &str| {
            text.split(' ')
                .map(|entry| entry.parse().unwrap())
                .collect()
        };
        let network = Network {
            allowed: entries("* shop.test *.corp.example localhost:5432"),
            of_project: entries("mirror.example:8081 localhost:22"),
            ..Network::default()
        };
        for (host, port, nearest) in [
            ("any.example", 443, Some(Public)),
            ("any.example", 22, None),
            ("shop.test", 80, Some(Machine)),
            ("git.corp.example", 443, Some(LocalNetwork)),
            ("mirror.example", 8081, Some(LocalNetwork)),
            ("127.0.0.1", 5432, Some(Machine)),
            ("localhost", 22, None),
            ("localhost", 80, None),
        ] {
            assert_eq!(
                network.nearest_for(&Reach::of(host, port)),
                nearest,
                "{host}:{port}"
            );
        }
    }
}
