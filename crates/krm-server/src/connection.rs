//! A connection that is closed only after its client has read the last answer.
//!
//! To close a socket that has unread data resets the connection, and the client then loses what it
//! has not read yet. A client sends such data, its window updates, while it reads a large answer.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::Sleep;
use tonic::transport::server::Connected;

/// How long a client may take to close its side.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Connection {
    socket: TcpStream,
    /// It starts when our side has been shut down.
    patience: Option<Pin<Box<Sleep>>>,
}

impl Connection {
    pub(crate) fn new(socket: TcpStream) -> Self {
        Self {
            socket,
            patience: None,
        }
    }
}

impl Connected for Connection {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        pieces: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write_vectored(cx, pieces)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { socket, patience } = &mut *self;
        if patience.is_none() {
            ready!(Pin::new(&mut *socket).poll_shutdown(cx))?;
        }
        let patience = patience.get_or_insert_with(|| Box::pin(tokio::time::sleep(PATIENCE)));
        let mut room = [0; 1024];
        while patience.as_mut().poll(cx).is_pending() {
            let mut unwanted = ReadBuf::new(&mut room);
            ready!(Pin::new(&mut *socket).poll_read(cx, &mut unwanted))?;
            if unwanted.filled().is_empty() {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}

#[tokio::test]
async fn what_a_client_sends_at_the_end_does_not_cost_it_the_answer() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap())
        .await
        .unwrap();
    let mut connection = Connection::new(listener.accept().await.unwrap().0);
    tokio::spawn(async move {
        connection.write_all(&[1; 1 << 20]).await.unwrap();
        connection.shutdown().await.unwrap();
    });
    let mut piece = [0; 1 << 14];
    for _ in 0..1 << 6 {
        client.write_all(b"more").await.unwrap();
        tokio::time::sleep(Duration::from_millis(1)).await;
        client.read_exact(&mut piece).await.unwrap();
    }
    assert_eq!(client.read(&mut piece).await.unwrap(), 0);
}
