package org.apache.spark.sql.connect.pipelines.queryfunction;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.spark.connect.proto.QueryFunctionResult;

/**
 * Where the threads of one graph's resolution meet: the run asks for a round of query functions,
 * the signal stream passes their names on, and the client's requests and answers find their flow.
 * Every wait is short and can be interrupted, so that callers can look for reasons to give up.
 */
final class SignalExchange {
  private static final Duration LONGEST_WAIT = Duration.ofMillis(250);

  /** The flows of one round that a client has yet to answer. */
  record Signal(long round, List<String> flowNames) {}

  private final Map<String, ClientFlow> unanswered = new LinkedHashMap<>();
  private long round;
  private long lastProgressNanos;
  private boolean closed;

  synchronized void ask(List<ClientFlow> flows) {
    flows.forEach(flow -> unanswered.put(flow.name(), flow));
    round++;
    lastProgressNanos = System.nanoTime();
    notifyAll();
  }

  /** Waits briefly for the round to end. Returns the first flow without an answer, if any. */
  synchronized Optional<ClientFlow> awaitAnswers() throws InterruptedException {
    awaitBriefly(unanswered::isEmpty);
    return unanswered.values().stream().findFirst();
  }

  /** A client runs a round's functions in turn, so each answer starts the clock again. */
  synchronized Duration sinceProgress() {
    return Duration.ofNanos(System.nanoTime() - lastProgressNanos);
  }

  /** Waits briefly for a round after {@code seen}. The signal names no flow if there is none. */
  synchronized Signal awaitSignal(String clientId, long seen) throws InterruptedException {
    awaitBriefly(() -> closed || round > seen);
    if (round == seen) {
      return new Signal(seen, List.of());
    }
    return new Signal(
        round,
        unanswered.values().stream()
            .filter(flow -> flow.clientId().equals(clientId))
            .map(ClientFlow::name)
            .toList());
  }

  synchronized Optional<ClientFlow> running(String flowName) {
    return Optional.ofNullable(unanswered.get(flowName));
  }

  /** An answer that is late or repeated changes nothing. */
  synchronized void answer(ClientFlow flow, QueryFunctionResult result) {
    if (unanswered.containsKey(flow.name()) && flow.accept(result)) {
      unanswered.remove(flow.name());
      lastProgressNanos = System.nanoTime();
      if (unanswered.isEmpty()) {
        notifyAll();
      }
    }
  }

  synchronized void close() {
    closed = true;
    unanswered.clear();
    notifyAll();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  private void awaitBriefly(BooleanSupplier condition) throws InterruptedException {
    long end = System.nanoTime() + LONGEST_WAIT.toNanos();
    while (!condition.getAsBoolean() && end - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
  }
}
