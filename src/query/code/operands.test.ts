import { expect, test } from 'vitest';
import { binariesOf, open } from '../../../e2e/support/engine';
import { operandsOf } from './operands';

const analysis = await open('e2e/fixtures/x86_64/regs.data.gz', { symbols: binariesOf('x86_64') });
const { catalog } = analysis;

test.each([
  ['movzx', 'eax, al', ['AX 32 written', 'AX 8 read']],
  ['mov', 'eax, dword ptr [rax]', ['AX 32 written', 'AX 64 read']],
  ['cmp', 'cx, 5', ['CX 16 read']],
  ['xor', 'edx, edx', ['DX 32 written']],
  ['xor', 'eax, edx, edx', ['AX 32 read written', 'DX 32 read']],
  ['xor', 'edx, r8d', ['DX 32 read written', 'R8 32 read']],
])('%s %s', (mnemonic, operands, expected) => {
  const found = operandsOf({ mnemonic, operands }, catalog.abi.instructions, catalog);
  expect(
    found.map(({ register, bits = 64, isRead, isWritten }) =>
      [register.name, bits, isRead && 'read', isWritten && 'written'].filter(Boolean).join(' '),
    ),
  ).toEqual(expected);
});
