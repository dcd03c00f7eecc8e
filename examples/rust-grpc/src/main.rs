//! Serves the protocol in bot.proto, and asks bot.rs for each move.

mod bot;

#[allow(dead_code)]
mod pb {
    tonic::include_proto!("arena.v1");
}

use tokio::net::UnixListener;
use tokio_stream::{wrappers::UnixListenerStream, StreamExt};
use tonic::{codegen::BoxStream, Request, Response, Status, Streaming};

struct Service;

#[tonic::async_trait]
impl pb::bot_server::Bot for Service {
    type PlayStream = BoxStream<pb::Response>;

    async fn play(
        &self,
        requests: Request<Streaming<pb::Request>>,
    ) -> Result<Response<Self::PlayStream>, Status> {
        let responses = requests.into_inner().map(|request| request.map(respond));
        Ok(Response::new(Box::pin(responses)))
    }
}

fn respond(request: pb::Request) -> pb::Response {
    let body = match request.body {
        Some(pb::request::Body::Batch(batch)) => pb::response::Body::Answers(answer(&batch)),
        _ => pb::response::Body::Ready(pb::Ready {}),
    };
    pb::Response {
        sequence: request.sequence,
        body: Some(body),
    }
}

fn answer(batch: &pb::Batch) -> pb::Answers {
    let mut all_moves = batch.moves.iter().map(|code| bot::Move {
        card: (code >> 8) as u8,
        count: code >> 16,
    });
    let mut answers = pb::Answers::default();
    for &total in &batch.move_totals {
        let moves: Vec<_> = all_moves.by_ref().take(total as usize).collect();
        // A turn with no moves says that its game is over.
        let choice = if total == 0 { 0 } else { bot::choose(&moves) };
        answers.choices.push(choice as u32);
    }
    answers
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::var("ARENA_BOT_ADDRESS")
        .map_err(|_| "The arena starts this program. Try: arena play . greedy")?;
    let listener = UnixListener::bind(address.trim_start_matches("unix:"))?;
    let service = pb::bot_server::BotServer::new(Service);
    tonic::transport::Server::builder()
        .serve_with_incoming(service, UnixListenerStream::new(listener))
        .await?;
    Ok(())
}
