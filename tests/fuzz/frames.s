# Unwind entries with the rules that compilers seldom write, as a seed. The code is never run.
    .file "frames.s"
    .text
    .globl realigned
realigned:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .cfi_remember_state
    nop
    .cfi_register %rbx, %r12
    .cfi_val_offset %r13, -8
    .cfi_same_value %r14
    nop
    # The CFA is *(rbp - 8), and rbx is at rsp + (2 * 4 & 15).
    .cfi_escape 0x0f, 3, 0x76, 0x78, 0x06
    .cfi_escape 0x10, 3, 8, 0x77, 0, 0x32, 0x34, 0x1e, 0x3f, 0x1a, 0x22
    nop
    # r12 is 3, counted down to 0 in a loop.
    .cfi_escape 0x16, 12, 7, 0x33, 0x31, 0x1c, 0x12, 0x28, 0xfa, 0xff
    nop
    .cfi_restore_state
    .cfi_restore %rbp
    ret
    .cfi_endproc

handler:
    .cfi_startproc
    .cfi_signal_frame
    .cfi_personality 0x1b, handler
    .cfi_lsda 0x1b, handler
    nop
    .cfi_undefined %rip
    call elsewhere@plt
    .cfi_endproc

    # The end of a signal handler, without an entry.
    mov $15, %rax
    syscall
    .section .note.GNU-stack, "", @progbits
