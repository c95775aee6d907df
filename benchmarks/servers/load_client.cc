// A closed-loop client for a server on 127.0.0.1. Each thread makes one request after another and
// checks the reply.
//   tls        a new connection, a full handshake and an HTTP GET per request
//   memcached  97% gets and 3% sets, on one connection per thread
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <string>
#include <thread>

#include "common/support.h"

namespace {

using bench::Check;
using bench::NowMs;

int Connect(uint16_t port) {
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  Check(connection >= 0, "socket");
  const int on = 1;
  Check(setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0, "TCP_NODELAY");
  const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  Check(connect(connection, reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0,
        "connect");
  return connection;
}

void CheckTls(bool succeeded, const char *call) {
  if (succeeded) return;
  ERR_print_errors_fp(stderr);
  errx(EXIT_FAILURE, "%s failed", call);
}

class TlsClient {
 public:
  TlsClient(uint16_t port, size_t /*thread*/) : port_(port) {}

  void Request() const {
    static SSL_CTX *const context = SSL_CTX_new(TLS_client_method());
    CheckTls(context != nullptr, "SSL_CTX_new");
    const int connection = Connect(port_);
    SSL *tls = SSL_new(context);
    CheckTls(tls != nullptr && SSL_set_fd(tls, connection) == 1, "SSL_new");
    CheckTls(SSL_set1_groups_list(tls, "X25519") == 1, "SSL_set1_groups_list");  // as the server
    CheckTls(SSL_connect(tls) == 1, "SSL_connect");
    constexpr std::string_view kGet = "GET /index.html HTTP/1.0\r\n\r\n";
    CheckTls(SSL_write(tls, kGet.data(), kGet.size()) > 0, "SSL_write");

    std::string reply;
    std::array<char, 4096> buffer;
    int count = 0;
    while ((count = SSL_read(tls, buffer.data(), buffer.size())) > 0) {
      reply.append(buffer.data(), count);
    }
    CheckTls(SSL_get_error(tls, count) == SSL_ERROR_ZERO_RETURN, "SSL_read");
    if (reply.rfind("HTTP/1.1 200 ", 0) != 0) errx(EXIT_FAILURE, "bad reply: %.40s", reply.c_str());
    SSL_free(tls);
    Check(close(connection) == 0, "close");
  }

 private:
  uint16_t port_;
};

class MemcachedClient {
 public:
  MemcachedClient(uint16_t port, size_t thread) : connection_(Connect(port)), random_(thread) {}

  // Until every key is set, gets are of those that are.
  void Request() {
    const bool set = sets_ == 0 || random_.Below(100) < 3;
    const size_t index = set ? sets_++ % kKeys : random_.Below(std::min(sets_, kKeys));
    const std::string key = "key" + std::to_string(index);
    const std::string value = std::string(1024, static_cast<char>('a' + index % 26)) + "\r\n";
    if (set) {
      Exchange("set " + key + " 0 0 1024\r\n" + value, "STORED\r\n");
    } else {
      Exchange("get " + key + "\r\n", "VALUE " + key + " 0 1024\r\n" + value + "END\r\n");
    }
  }

 private:
  static constexpr size_t kKeys = 10000;

  void Exchange(const std::string &request, const std::string &expected) const {
    Check(send(connection_, request.data(), request.size(), 0) == ssize_t(request.size()), "send");
    std::string reply(expected.size(), '\0');
    Check(recv(connection_, reply.data(), reply.size(), MSG_WAITALL) >= 0, "recv");
    if (reply != expected) errx(EXIT_FAILURE, "bad reply: %.40s", reply.c_str());
  }

  int connection_;
  bench::Random random_;
  size_t sets_ = 0;
};

template <typename Client>
void Drive(uint16_t port, size_t thread_count, size_t seconds) {
  std::vector<std::vector<double>> latencies(thread_count);
  std::vector<std::thread> threads(thread_count);
  const std::clock_t cpu_start = std::clock();
  const double start = NowMs();
  const double deadline = start + 1000 * static_cast<double>(seconds);
  for (size_t i = 0; i < thread_count; i++) {
    threads[i] = std::thread([=, &mine = latencies[i]] {
      Client client(port, i);
      for (double sent = NowMs(); sent < deadline;) {
        client.Request();
        mine.push_back(NowMs() - sent);
        sent += mine.back();
      }
    });
  }
  std::vector<double> all;
  for (size_t i = 0; i < thread_count; i++) {
    threads[i].join();
    all.insert(all.end(), latencies[i].begin(), latencies[i].end());
  }
  const double elapsed_ms = NowMs() - start;
  const double cpu_us = 1e6 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const auto requests = static_cast<double>(all.size());
  bench::PrintMetrics({{"requests", requests},
                       {"requests_per_second", 1000 * requests / elapsed_ms},
                       {"p99_ms", bench::Quantile(all, 0.99)},
                       {"cpu_us", cpu_us / requests}});
}

}  // namespace

int main(int argc, char **argv) {
  const std::string_view protocol = argc == 5 ? argv[1] : "";
  if (protocol != "tls" && protocol != "memcached") {
    errx(EXIT_FAILURE, "usage: load_client tls|memcached PORT THREADS SECONDS");
  }
  const size_t port = bench::ParseCount(argv[2]);
  const size_t threads = bench::ParseCount(argv[3]);
  const size_t seconds = bench::ParseCount(argv[4]);
  if (port > UINT16_MAX) errx(EXIT_FAILURE, "%zu is not a port", port);
  if (threads == 0 || seconds == 0) errx(EXIT_FAILURE, "THREADS and SECONDS must be positive");
  (protocol == "tls" ? Drive<TlsClient> : Drive<MemcachedClient>)(port, threads, seconds);
}
