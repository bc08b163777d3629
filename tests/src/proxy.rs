//! A network link on loopback that can be slow, metered or cut.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

pub struct Proxy {
    pub address: String,
    /// Towards the target, and back.
    ways: [Arc<Way>; 2],
}

struct Way {
    delay: Duration,
    is_cut: AtomicBool,
    /// The bytes that may still pass.
    allowance: AtomicUsize,
}

impl Proxy {
    /// `delay` applies each way.
    pub fn start(target: &str, delay: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let way = |()| Arc::new(Way { delay, is_cut: false.into(), allowance: usize::MAX.into() });
        let address = listener.local_addr().unwrap().to_string();
        let ways = [(); 2].map(way);
        let [there, back] = ways.clone();
        let target = target.to_owned();
        spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect(&target) else { continue };
                carry(near.try_clone().unwrap(), far.try_clone().unwrap(), there.clone());
                carry(far, near, back.clone());
            }
        });
        Self { address, ways }
    }

    /// From now on, bytes vanish and neither end is told.
    pub fn cut(&self) {
        self.ways.iter().for_each(|way| way.is_cut.store(true, Relaxed));
    }

    /// Lets this many more bytes reach the target. The rest wait for the next call.
    pub fn allow(&self, bytes: usize) {
        self.ways[0].allowance.store(bytes, Relaxed);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.allow(usize::MAX);
    }
}

impl Way {
    /// Waits until some of these bytes may pass, and returns how many.
    fn admit(&self, bytes: usize) -> usize {
        loop {
            let take = |left: usize| (left > 0).then(|| left.saturating_sub(bytes));
            match self.allowance.try_update(Relaxed, Relaxed, take) {
                Ok(left) => return left.min(bytes),
                Err(_) => sleep(Duration::from_millis(1)),
            }
        }
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, way: Arc<Way>) {
    let (sender, in_flight) = mpsc::channel();
    let delay = way.delay;
    to.set_nodelay(true).unwrap();
    spawn(move || {
        let mut buffer = vec![0; 1 << 18];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            sender.send((Instant::now() + delay, buffer[..length].to_vec())).ok();
        }
    });
    spawn(move || {
        for (due, bytes) in in_flight {
            sleep(due.saturating_duration_since(Instant::now()));
            let mut rest = &bytes[..];
            while !rest.is_empty() && !way.is_cut.load(Relaxed) {
                let (now, later) = rest.split_at(way.admit(rest.len()));
                to.write_all(now).ok();
                rest = later;
            }
        }
        if !way.is_cut.load(Relaxed) {
            to.shutdown(Shutdown::Both).ok();
        }
    });
}
