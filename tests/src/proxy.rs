//! A network link on loopback that can be slow, or cut.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

pub struct Proxy {
    pub address: String,
    cut: Arc<AtomicBool>,
}

impl Proxy {
    /// `delay` applies each way.
    pub fn start(target: &str, delay: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy =
            Self { address: listener.local_addr().unwrap().to_string(), cut: Arc::default() };
        let (target, cut) = (target.to_owned(), proxy.cut.clone());
        spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect(&target) else { continue };
                carry(near.try_clone().unwrap(), far.try_clone().unwrap(), delay, cut.clone());
                carry(far, near, delay, cut.clone());
            }
        });
        proxy
    }

    /// From now on, bytes vanish and neither end is told.
    pub fn cut(&self) {
        self.cut.store(true, Ordering::Relaxed);
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, delay: Duration, cut: Arc<AtomicBool>) {
    let (sender, in_flight) = mpsc::channel();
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
            if !cut.load(Ordering::Relaxed) {
                to.write_all(&bytes).ok();
            }
        }
        if !cut.load(Ordering::Relaxed) {
            to.shutdown(Shutdown::Both).ok();
        }
    });
}
