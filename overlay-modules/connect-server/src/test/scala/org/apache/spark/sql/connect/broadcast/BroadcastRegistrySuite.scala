package org.apache.spark.sql.connect.broadcast

import java.nio.file.Files
import java.util.Collections

import com.google.protobuf.ByteString
import org.scalatest.concurrent.Eventually.{eventually, timeout}
import org.scalatest.time.SpanSugar._

import org.apache.spark.{SharedSparkContext, SparkFunSuite, SparkRuntimeException}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.connect.proto.BroadcastValueType.BROADCAST_VALUE_TYPE_JVM
import org.apache.spark.sql.connect.common.broadcast.{BroadcastProtocol, ConnectBroadcastRef}
import org.apache.spark.storage.BroadcastBlockId
import org.apache.spark.util.Utils

class BroadcastRegistrySuite extends SparkFunSuite with SharedSparkContext {
  conf.set("spark.io.encryption.enabled", "true")

  private val noIds = Collections.emptyList[java.lang.Long]()

  private def upload(registry: BroadcastRegistry, value: AnyRef): (String, ValueFile) = {
    val bytes = Utils.serialize(value)
    val digest = BroadcastProtocol.newDigest()
    digest.update(bytes)
    val receiver = new ValueReceiver(BroadcastProtocol.hashOf(digest), bytes.length, bytes.length)
    receiver.append(ByteString.copyFrom(bytes))
    val file = receiver.finish()
    registry.addUpload(receiver.hash, file)
    (receiver.hash, file)
  }

  private def create(registry: BroadcastRegistry, value: AnyRef): SharedBroadcast =
    registry.create(sc, upload(registry, value)._1, BROADCAST_VALUE_TYPE_JVM, noIds)

  /** Deserializes a closure's reference, with no ids listed. */
  private def resolve(registry: BroadcastRegistry, id: Long): Broadcast[String] = {
    val closure = Utils.serialize(ConnectBroadcastRef.record(id))
    registry.resolving[Broadcast[String]](noIds, () => Utils.deserialize(closure))
  }

  private def readInTasks(handle: Broadcast[String]): Set[String] =
    sc.parallelize(1 to 2, 2).map(_ => handle.value).collect().toSet

  private def blocksOf(variable: SharedBroadcast): Seq[_] = {
    val torrentId = variable.blockId("").broadcastId
    sc.env.blockManager.getMatchingBlockIds {
      case BroadcastBlockId(id, _) => id == torrentId
      case _ => false
    }
  }

  private def assertNotFound(id: Any)(body: => Any): Unit = checkError(
    intercept[SparkRuntimeException](body),
    condition = "BROADCAST_NOT_FOUND",
    parameters = Map("id" -> id.toString))

  test("a reference resolves in its own registry only") {
    val registry = new BroadcastRegistry
    val id = create(registry, "secret").id
    assert(readInTasks(resolve(registry, id)) === Set("secret"))
    assertNotFound(id)(resolve(new BroadcastRegistry, id))
  }

  test("a Python function cannot have a JVM value") {
    val registry = new BroadcastRegistry
    val id = create(registry, "value").id
    assertNotFound(id)(registry.pythonVariables(Collections.singletonList(Long.box(id)), false))
  }

  test("an upload is encrypted, and goes with its session if no command claims it") {
    val registry = new BroadcastRegistry
    val (hash, file) = upload(registry, "secret")
    assert(!new String(Files.readAllBytes(file.path), "ISO-8859-1").contains("secret"))
    assertNotFound(hash)(new BroadcastRegistry().create(sc, hash, BROADCAST_VALUE_TYPE_JVM, noIds))
    registry.close()
    assert(!Files.exists(file.path))
  }

  test("a declared size over the limit is refused") {
    checkError(
      intercept[SparkRuntimeException](new ValueReceiver("hash", 11, 10)),
      condition = "BROADCAST_VALUE_TOO_LARGE",
      parameters = Map("size" -> "11", "maxSize" -> "10"))
  }

  test("destroy frees every block, and fails functions that still hold the variable") {
    val registry = new BroadcastRegistry
    val variable = create(registry, "value")
    val handle = resolve(registry, variable.id)
    assert(readInTasks(handle) === Set("value"))
    assert(blocksOf(variable).nonEmpty)
    registry.destroy(variable.id, true)
    assert(blocksOf(variable).isEmpty)
    assertNotFound(variable.id)(readInTasks(handle))
  }

  test("a variable lasts until the last of its sessions closes") {
    val (parent, clone) = (new BroadcastRegistry, new BroadcastRegistry)
    val variable = create(parent, "value")
    clone.inherit(parent)
    parent.close()
    assert(readInTasks(resolve(clone, variable.id)) === Set("value"))
    clone.close()
    eventually(timeout(20.seconds))(assert(blocksOf(variable).isEmpty))
  }
}
