/** A chosen file as the server takes it: bytes, since only the server knows every encoding. */
export interface Upload {
  name: string;
  base64: string;
}

export function readUpload(file: File, megabytes: number): Promise<Upload> {
  return new Promise((resolve, reject) => {
    if (file.size > megabytes * 2 ** 20) throw new Error(`${file.name}: is larger than the limit of ${megabytes} MB`);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: String(reader.result).split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name}: cannot be read; choose it again`));
    reader.readAsDataURL(file);
  });
}
