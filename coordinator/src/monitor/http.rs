//! The read-only endpoints behind `--http`.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::routing::get;
use tokio::net::TcpListener;

use super::{Monitor, dashboard, metrics};

pub fn serve(listener: TcpListener, monitor: Arc<Monitor>) {
    let metrics = async |State(monitor): State<Arc<Monitor>>| {
        ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], metrics::encode(&monitor.status()))
    };
    // Asking the pool shows that its lock is not stuck.
    let health = async |State(monitor): State<Arc<Monitor>>| {
        monitor.pool.totals();
        "ok\n"
    };
    let routes = dashboard::routes().route("/healthz", get(health)).route("/metrics", get(metrics));
    tokio::spawn(axum::serve(listener, routes.with_state(monitor)).into_future());
}
