package firesteel.compare;

/** A fault in what the user gave, which its message alone explains. */
final class CompareException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  CompareException(String message) {
    super(message);
  }
}
