;; A hook with no SDK: it denies a request that is too long for anyone to review.
(module
  (memory (export "memory") 1)
  (data (i32.const 0) "{}")
  (data (i32.const 2) "{\"decision\":\"deny\",\"message\":\"Too long to review. Split it up.\"}")

  (func (export "wasmapprove_abi_1"))

  ;; Memory is reset before each call, so the input always goes to the same place.
  (func (export "alloc") (param $len i32) (result i32)
    (drop (memory.grow (i32.shr_u (i32.add (local.get $len) (i32.const 128)) (i32.const 16))))
    (i32.const 128))

  ;; The answer is ptr<<32 | len.
  (func (export "evaluate") (param $ptr i32) (param $len i32) (result i64)
    (select (i64.const 0x2_0000_0040) (i64.const 2)
      (i32.gt_u (local.get $len) (i32.const 100_000)))))
