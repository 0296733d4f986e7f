package firesteel.build.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;

/** A digest of everything that a build step reads. Equal fingerprints mean equal output. */
public final class Fingerprint {
  private static final int BYTES_KEPT = 10;

  private final MessageDigest digest = DigestUtils.getSha256Digest();

  /** The whole hash of a file of any size, in hexadecimal. */
  public static String sha256(Path file) throws IOException {
    return new DigestUtils(DigestUtils.getSha256Digest()).digestAsHex(file);
  }

  public Fingerprint text(Object value) {
    return bytes(value.toString().getBytes(UTF_8));
  }

  public Fingerprint bytes(byte[] content) {
    digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(content.length).array());
    digest.update(content);
    return this;
  }

  /** Adds a file, or the names and contents of a folder's files. A missing path adds nothing. */
  public Fingerprint files(Path path) throws IOException {
    for (var file : Folders.files(path).entrySet()) {
      text(file.getKey()).bytes(Files.readAllBytes(file.getValue()));
    }
    return text("end of files");
  }

  public String finish() {
    return HexFormat.of().formatHex(digest.digest(), 0, BYTES_KEPT);
  }
}
