//! The peer for an idle cluster: gossip's three messages a second on turmoil, at a tick of 100 ms.
//!
//! It is generous to the peer, whose nodes keep only heartbeats: no states, no failure detector and no storage.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use ringside::model::Random;
use turmoil::net::UdpSocket;

const PORT: u16 = 7000;
/// The first byte of a message. The sender's heartbeats follow.
const SYN: u8 = 0;
const ACK2: u8 = 2;

async fn gossip(own: usize, addresses: Vec<IpAddr>) -> turmoil::Result {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, PORT)).await?;
    let (mut heartbeats, mut random) = (vec![0_u32; addresses.len()], Random::new(1, "turmoil", own as u64));
    let (mut rounds, mut inbox) = (tokio::time::interval(Duration::from_secs(1)), vec![0; 1 + 4 * addresses.len()]);
    loop {
        let (kind, to) = tokio::select! {
            _ = rounds.tick() => {
                heartbeats[own] += 1;
                let peer = (own + 1 + random.below(addresses.len() as u32 - 1) as usize) % addresses.len();
                (SYN, addresses[peer])
            }
            received = socket.recv_from(&mut inbox) => {
                for (ours, theirs) in heartbeats.iter_mut().zip(inbox[1..].as_chunks().0) {
                    *ours = u32::from_le_bytes(*theirs).max(*ours);
                }
                (inbox[0] + 1, received?.1.ip())
            }
        };
        if kind <= ACK2 {
            let message: Vec<u8> =
                [kind].into_iter().chain(heartbeats.iter().flat_map(|beat| beat.to_le_bytes())).collect();
            socket.send_to(&message, (to, PORT)).await?;
        }
    }
}

/// Takes the number of nodes, and of seconds to simulate.
fn main() -> turmoil::Result {
    let numbers: Vec<u64> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let [nodes, seconds] = numbers[..] else { return Err("Give the nodes and the seconds.".into()) };
    let span = Duration::from_secs(seconds);
    let mut sim =
        turmoil::Builder::new().tick_duration(Duration::from_millis(100)).simulation_duration(2 * span).build();
    let addresses: Vec<IpAddr> = (0..nodes).map(|node| sim.lookup(format!("n{node}"))).collect();
    for node in 0..addresses.len() {
        let addresses = addresses.clone();
        sim.host(format!("n{node}"), move || gossip(node, addresses.clone()));
    }
    sim.client("clock", async move {
        tokio::time::sleep(span).await;
        Ok(())
    });
    sim.run()
}
