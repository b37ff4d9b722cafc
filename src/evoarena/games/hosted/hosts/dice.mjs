// SplitMix64, the generator of evoarena's own games, in two halves of 32 bits.
export class Dice {
  low = 0;
  high = 0;

  // A number from 0 up to 1.
  uniform = () => {
    const sum = (this.low >>> 0) + 0x7f4a7c15;
    let low = (this.low = sum | 0);
    let high = (this.high = (this.high + 0x9e3779b9 + (sum > 0xffffffff ? 1 : 0)) | 0);
    low ^= (low >>> 30) | (high << 2);
    high = Dice.highHalf(low, high ^ (high >>> 30), 0x1ce4e5b9, 0xbf58476d);
    low = Math.imul(low, 0x1ce4e5b9);
    low ^= (low >>> 27) | (high << 5);
    high = Dice.highHalf(low, high ^ (high >>> 27), 0x133111eb, 0x94d049bb);
    low = Math.imul(low, 0x133111eb);
    low ^= (low >>> 31) | (high << 1);
    high ^= high >>> 31;
    return ((high >>> 0) * 2 ** 21 + (low >>> 11)) / 2 ** 53;
  };

  // Set the dice as if they had begun at 0 and drawn `count` numbers.
  skipTo(count) {
    this.high = Dice.highHalf(count, 0, 0x7f4a7c15, 0x9e3779b9);
    this.low = Math.imul(count, 0x7f4a7c15);
  }

  // The high 32 bits of the 64-bit product of two 64-bit numbers.
  static highHalf(low, high, otherLow, otherHigh) {
    const middle = (low >>> 16) * otherLow + Math.floor(((low & 0xffff) * otherLow) / 65536);
    return (Math.floor(middle / 65536) + Math.imul(low, otherHigh) + Math.imul(high, otherLow)) | 0;
  }
}
